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
    assert_spelled("R5,C0,M1,S34..58,B34..45,NM", &["Bosco", "5,34,45,34,58", "r5, c2, m1, s34..58, b34..45"]);
    assert_spelled("R3,C2,S0,7-12,27,B8,12,20-27", &["r3,c0,s27,7-9,10-12,0,b8,12,20-27,nm"]);
    assert_spelled("B2o/S2m34H", &["b2-mp/s2m34omph"]);
    assert_spelled("Langtons-Ant", &["langton's ant"]);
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
fn every_surface_is_written_as_it_is_read() {
    for suffix in ["T30+5,20", "T30,20-3", "K30*,20", "K30,20*+1", "C30,20", "S30", "T0,20", "T30,0", "P0,20", "P30,0"]
    {
        let line = format!("B3/S23:{suffix}");
        assert_eq!(line.to_lowercase().parse::<RuleLine>().unwrap().to_string(), line);
    }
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
        ("Banks-I", "not a name that ashfield knows"),
        ("Nobili32", "von Neumann's rules"),
        ("R501,C0,M1,S34..58,B34..45,NM", "from 1 to 500"),
        ("R2,C0,M1,S34..58,B3..4,NM", "has 25 cells"),
        ("R2,C2,S3,B4,N+", "cross neighbourhood"),
        ("R2,C2,S3", "both an S and a B"),
        ("5,45,34,34,58", "run backwards"),
        ("B456/S12L", "triangular"),
        ("LifeInvestigator", "Investigator"),
        ("B3/S23:K10*,20*", "cross-surface"),
        ("B3/S23:S10,20", "must be square"),
        ("B3/S23:T10+1,20+1", "not on both"),
        ("B3/S23:C0,20", "endless side"),
        ("B3/S23:T10x10", "Tw,h"),
        ("B3/S23:T99999999999999999999,1", "too large"),
    ] {
        let message = line.parse::<RuleLine>().unwrap_err().to_string();
        assert!(message.contains(line) && message.contains(cause), "{message}");
    }
}
