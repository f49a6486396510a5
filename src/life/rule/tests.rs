use super::table::CENTRE;
use super::*;
use crate::life::{Edges, Size, Topology};

#[track_caller]
fn assert_spelled(canonical: &str, spellings: &[&str]) {
    let expected: Rule = canonical.parse().unwrap();
    assert_eq!(expected.to_string(), canonical);
    for spelling in spellings {
        assert_eq!(spelling.parse().as_ref(), Ok(&expected), "{spelling}");
    }
}

#[test]
fn every_usual_spelling_gives_the_canonical_rule() {
    assert_spelled(
        "B3/S23",
        &["b3s23", "S23/B3", "s23b3", "B3/23", "23/3", " B 3 / S 3 2 2", "Conway’s Life", "23/3/2"],
    );
    assert_spelled("B23/S3", &["3/23"]);
    assert_spelled("B2/S", &["/2", "B2", "seeds"]);
    assert_spelled("B/S", &["/"]);
    assert_spelled("B3678/S34678", &["day-and-night", "DayNight"]);
    assert_spelled("345/2/4", &["B2/S345/4", "B2/S345/C4", "B2/S345/G4", "g4b2s345", "StarWars"]);
    assert_spelled("B2/S34H", &["34/2h"]);
    assert_spelled("12/2/5V", &["B2/S12/C5V"]);
    assert_spelled("B2-a/S12", &["B2ceikn_S12-", "b2-as12"]);
    assert_spelled("W110", &["w110", "rule-110"]);
}

#[test]
fn named_rules_are_listed_in_canonical_form() {
    for named in NAMED_RULES {
        assert_spelled(named.spelling, &[named.name]);
    }
}

#[test]
fn every_arrangement_of_one_to_seven_neighbours_has_a_letter() {
    let arrangements = (0..512).filter(|arrangement| arrangement & CENTRE == 0);
    assert_eq!(arrangements.filter_map(hensel::letter_of).count(), 254);
}

#[test]
fn life_is_recognised_as_a_map() {
    let map = "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";
    assert_spelled(map, &[&format!("{map}==")]);
    assert!(map.parse::<Rule>().unwrap().is_life());
    assert_eq!(format!("{map}/7").parse::<Rule>().unwrap().states(), 7);
}

#[test]
fn suffixes_give_a_topology() {
    let topology = |line: &str| line.parse::<RuleLine>().unwrap().topology;
    assert_eq!(topology("B3/S23:T10,20"), Topology::centred(Edges::Wrap, Size::of(10, 20)));
    assert_eq!(topology("LifeHistory:p7"), Topology::centred(Edges::Dead, Size::square(7)));
    assert_eq!(topology("B3/S23:T0,0"), Topology::Plane);
    assert!("B36/S23Super".parse::<RuleLine>().unwrap().has_history);
}

#[test]
fn refusals_name_the_rule_and_the_cause() {
    for (line, cause) in [
        ("B39/S23", "8 neighbours, not 9"),
        ("B5/S2V", "4 neighbours, not 5"),
        ("B1a/S", "letter 'a'"),
        ("B3/S23/B4", "too many parts"),
        ("23", "birth part"),
        ("23/03/4", "cannot have B0"),
        ("23/3/257", "2 to 256 states"),
        ("W111", "odd Wolfram"),
        ("MAPabc", "86 characters"),
        ("WireWorld", "rule tables"),
        ("Banks-I", "rule tables"),
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
        ("5,34,45,34,58", "Larger than Life"),
        ("B456/S12L", "triangular"),
        ("B2o/S2m34H", "non-totalistic hexagonal"),
        ("LifeInvestigator", "Investigator"),
        ("B3/S23:K10*,20", "Klein bottle"),
        ("B3/S23:C10,20", "cross-surface"),
        ("B3/S23:S10", "sphere"),
        ("B3/S23:T10+1,20", "shifted torus"),
        ("B3/S23:T0,20", "infinite tube"),
        ("B3/S23:T10x10", "Tw,h"),
        ("B3/S23:T99999999999999999999,1", "too large"),
    ] {
        let message = line.parse::<RuleLine>().unwrap_err().to_string();
        assert!(message.contains(line) && message.contains(cause), "{message}");
    }
}
