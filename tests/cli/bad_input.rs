use crate::support::*;

#[test]
fn bad_flags_get_one_line_and_status_2() {
    let folder = Folder::new();
    folder.write("late.rle", "#CXRLE Gen=18446744073709551000\nx = 3, y = 1\n3o!");
    for (arguments, cause) in [
        ("run --size 0", "at least 1"),
        ("run --size -5", "WxH"),
        ("run --size 9223372036854775807", "at most"),
        ("run --density 1.5", "from 0 to 1"),
        ("run --density -0.1", "from 0 to 1"),
        ("run --gens -1", "whole number"),
        ("run --seed 18446744073709551616", "whole number"),
        ("run --sise 5", "--size"),
        ("run --threads 0", "--threads"),
        ("run --memory lots", "amount of memory"),
        ("run --edges klein", "dead"),
        ("run --rule B39/S23", "not 9"),
        ("run --rule B3/S23:K9*,9*", "cross-surface"),
        ("run --adapter nonesuch", "the adapters are"),
        ("run glider --seed 1", "cannot be used with"),
        ("run glider --edges wrap --engine cpu", "needs a --size"),
        ("run --size 9x8 --symmetry D8 --engine cpu", "square"),
        ("run --size 9 --out - --json", "standard output"),
        ("run late.rle --engine cpu", "passes the limit"),
        ("bench --edges open", "fixed size"),
    ] {
        folder.refuse(arguments, 2, cause);
        assert_eq!(stderr(&folder.run(arguments)).lines().count(), 1, "{arguments}");
    }
}

#[test]
fn what_cannot_be_run_gets_its_cause_and_status_1() {
    let folder = Folder::new();
    folder.write("brain.rle", "x = 2, y = 1, rule = /2/3\nAB!");
    folder.write("sparse.rle", "x = 0, y = 0\no999999999$999999999bo!");
    for (arguments, cause) in [
        ("run missing.rle", "missing.rle: there is no such file"),
        ("run pulsar --size 8 --engine cpu", "13x13"),
        ("run brain.rle --rule Life --engine cpu", "state 2"),
        ("run sparse.rle --engine cpu", "--engine auto or hashlife"),
        ("run --size 2147483647 --engine gpu --out a.ash", "the largest that would fit"),
        ("run --size 2147483647 --engine reference --out a.ash", "the largest that would fit"),
        ("run --size 8388608x1 --engine gpu --out a.ash", "too wide"),
        (
            "run --size 4k --memory 1MiB --engine cpu --out a.ash",
            "needs 4.0 MiB of memory on the cpu engine, but the budget is 1.0 MiB; the largest that would fit is 2048x2048",
        ),
    ] {
        folder.refuse(arguments, 1, cause);
    }
}

#[test]
fn an_empty_plane_reaches_the_last_generation_without_overflow() {
    let folder = Folder::new();
    assert_eq!(folder.json("run diehard --gens 18446744073709551615 --engine cpu")["generation"], u64::MAX);
}
