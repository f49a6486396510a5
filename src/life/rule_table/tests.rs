use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::random::{RandomTable, common_states};
use super::*;
use crate::testing::seeded;

const HEAD: &str = "@RULE Small\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n";
const BODY: &str = "var a={1,2}\n0,a,0,0,0,a\n100002\n@COLORS\n2 10 20 30\n@NAMES\n2 old sand\n";

/// A cell takes the state of the one to its north.
const TREE: &str = "@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=9\n\
    1 0 0\n2 0 0\n3 1 1\n4 2 2\n1 1 1\n2 4 4\n3 5 5\n4 6 6\n5 3 7\n";

fn blocks(states: u16) -> impl Iterator<Item = [u8; 9]> {
    let states = common_states(states);
    (0..1 << 18).step_by(863).map(move |digits| std::array::from_fn(|cell| states[digits >> (2 * cell) & 3]))
}

#[test]
fn a_tree_gives_what_the_first_matching_transition_gives() {
    let outcome = TestRunner::new(seeded(150)).run(&RandomTable::any(), |table| {
        let rule = table.rule();
        for block in blocks(table.states) {
            assert!(table.next_states(&block).contains(&rule.table().unwrap().tree.next_state(&block)), "{block:?}");
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn wireworld_is_as_silverman_defined_it() {
    let table = RuleTable::built_in("WireWorld").unwrap();
    for digits in 0..1 << 18 {
        let block: [u8; 9] = std::array::from_fn(|cell| (digits >> (2 * cell) & 3) as u8);
        let is_lit = matches!(block.iter().filter(|&&state| state == 1).count(), 1 | 2);
        assert_eq!(table.tree.next_state(&block), [0, 2, 3, if is_lit { 1 } else { 3 }][usize::from(block[CENTRE])]);
    }
}

#[test]
fn a_tree_asks_about_the_north_first() {
    let table = RuleTable::parse("Fall", TREE).unwrap();
    assert!(blocks(2).all(|block| table.tree.next_state(&block) == block[1]));
}

#[test]
fn a_messy_file_is_the_same_rule() {
    let clean = format!("{HEAD}{BODY}");
    let wanted = RuleTable::parse("Small", &clean).unwrap();
    assert_eq!((wanted.colours.others[1], wanted.state_names[2].as_deref()), ([10, 20, 30], Some("old sand")));
    assert_eq!(wanted.tree.next_state(&[0, 0, 0, 2, 0, 0, 0, 0, 0]), 2);
    for messy in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "  # a comment\n\n\u{a0} \t"),
        clean.to_uppercase(),
        clean.to_lowercase(),
        clean.replace(',', " ").replace(':', " = "),
        clean.replace(',', "; "),
        format!("Here is my rule:\n[code]{clean}[/code]\n"),
        format!("```\n{clean}```"),
    ] {
        let table = RuleTable::parse("Small", &messy).unwrap();
        assert!(table.tree == wanted.tree && table.colours == wanted.colours, "{messy}");
    }
}

#[test]
fn an_error_gives_its_line_and_cause() {
    let table = |line: &str| format!("{HEAD}var a={{1,2}}\n{line}\n");
    for (text, cause) in [
        ("@RULE Empty\n".into(), "no @TABLE or @TREE"),
        (HEAD.replace(":3", ":257"), "line 3: a rule has 2 to 256 states"),
        (HEAD.replace("vonNeumann", "Margolus"), "line 4: the neighborhood is"),
        (HEAD.replace("rotate4", "rotate8"), "line 5: the symmetries of vonNeumann"),
        (HEAD.replace("n_states:3", ""), "line 2: the table has no line for n_states"),
        (table("n_states:4"), "line 7: this setting comes twice"),
        (table("0,1,0,0,3,1"), "line 7: there is no state 3"),
        (table("0,b,0,0,0,1"), "line 7: \"b\" is neither a state nor a variable"),
        (table("0,1,0,0,1"), "line 7: a transition is a cell, 4 neighbours and a result"),
        (table("0,1,0,0,0,a"), "line 7: the result \"a\" has no value"),
        (table("var b={}"), "line 7: a variable is written"),
        (TREE.replace("5 3 7", "5 3 8"), "line 13: 8 is not an earlier node"),
        (TREE.replace("\n1 1 1", "\n1 1 2"), "line 9: there is no state 2"),
        (TREE.replace("5 3 7\n", ""), "line 4: num_nodes is 9, but 8 follow"),
    ] {
        let said = RuleTable::parse("Bad", &text).err().unwrap().to_string();
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn a_table_that_would_expand_without_end_is_refused() {
    let all: Vec<String> = (0..256).map(|state| state.to_string()).collect();
    let variables: String = "abcd".chars().map(|name| format!("var {name}={{{}}}\n", all.join(","))).collect();
    let text = format!("@TABLE\nn_states:256\nneighborhood:Moore\nsymmetries:permute\n{variables}0,a,b,c,d,a,b,c,d,1");
    assert!(RuleTable::parse("Vast", &text).err().unwrap().to_string().contains("line 9: the table would expand past"));
}

#[test]
fn a_damaged_file_is_refused_or_is_a_whole_rule() {
    let files = proptest::sample::select(vec![format!("{HEAD}{BODY}"), TREE.into()]);
    let edits = proptest::collection::vec((any::<usize>(), 0..4usize, "[-0-9a@=:,{} é\n]{0,3}"), 1..4);
    let outcome = TestRunner::new(seeded(5000)).run(&(files, edits), |(text, edits)| {
        let mut text: Vec<char> = text.chars().collect();
        for (place, removed, added) in edits {
            let place = place % text.len();
            text.splice(place..text.len().min(place + removed), added.chars());
        }
        if let Ok(RuleTable { tree, .. }) = RuleTable::parse("Damaged", &String::from_iter(text)) {
            assert!(blocks(tree.states as u16).all(|block| usize::from(tree.next_state(&block)) < tree.states));
        }
        Ok(())
    });
    outcome.unwrap();
}
