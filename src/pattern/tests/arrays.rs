use super::*;

#[test]
fn every_way_to_paste_an_array_gives_the_same_cells() {
    for text in [
        "010\n001\n111",
        "0 1 0\n0 0 1\n1 1 1\n",
        "0,1,0,\r\n0,0,1,\r\n,,,\r\n1,1,1,\r\n",
        "My glider\n\n0;1;0\n\n0;0;1\n1;1;1\nFrom page 4.",
        "sep=;\n;\"0\";\"1\";\"0\"\n;0;0;1\n;1;1;1",
        "a\tb\tc\n\t0\t1\t0\n\t0\t0\t1\n\t1\t1\t1",
        "  0,\u{a0}1, 0\n    0, 0, 1\n1, 1, 1 # the last row",
        "0.000e+00 1.000e+00 0.0\n0. 0. 1.\n1 1 1",
        "FALSE,TRUE,FALSE\nFalse,False,True\ntrue,true,true",
        "[[0,1,0],[0,0,1],[1,1,1]]",
        "[[0 1\n  0]\n [0 0\n  1]\n [1 1\n  1]]",
        "array([[0, 1, 0],\n       [0, 0, 1],\n       [1, 1, 1]], dtype=uint8)",
        "```js\nconst grid = [\n\t[0, 1, 0], // top\n\t[0, 0, 1],\n\t[1, 1, 1],\n];\n```",
        "int g[3][3] = {{0,1,0},{0,0,1},{1,1,1}};",
        "[0, 1, 0]\n[0, 0, 1]\n[1, 1, 1]",
        "g = [0 1 0; 0 0 1; 1 1 1];",
        "['010', '001', '111']",
        "[code]010\n001\n111[/code]",
        "<pre>010\n001\n111</pre> Nice, no?",
        "010\n001\n111\n10 points to whoever names it",
    ] {
        let pattern = open(text);
        assert_eq!(cells_of(&pattern), GLIDER, "{text}");
        assert_eq!(pattern.frame.unwrap().size.to_string(), "3x3", "{text}");
    }
    assert_eq!(cells_of(&open("0,12\n255,0")), [(1, 0, 12), (0, 1, 255)]);
    assert_eq!(cells_of(&open(format!("{0}1\n1{0}", "0".repeat(300_000)))), [(300_000, 0, 1), (0, 1, 1)]);
}

#[test]
fn numbers_above_another_pattern_are_its_title() {
    for text in ["1970\nbo$2bo$3o!", "0 1\n1 0\n\n.O.\n..O\nOOO", "[[1]]\nx = 3, y = 3\nbo$2bo$3o!", "P4\nbo$2bo$3o!"] {
        assert_eq!(cells_of(&open(text)), GLIDER, "{text}");
    }
}

#[test]
fn a_faulty_array_is_refused_at_its_place() {
    for (text, cause) in [
        ("010\n00\n111", "line 2, column 1: row 2 has 2 values, but the first has 3"),
        ("[[0,1],[1]]", "line 1, column 9: row 2 has 1 values"),
        ("0 x 0\n0 0 1", "line 1, column 3: \"x\" is no state"),
        ("0,1\n0,-1", "line 2, column 3: \"-1\" is no state"),
        ("0,1\n0,0.5", "\"0.5\" is no state"),
        ("0,1\n0,256", "\"256\" is no state"),
        ("01 10\n10 01", "\"01\" is no state"),
        ("0,,1\n1,1", "line 1, column 4: a value is missing"),
        (",1,0\n1,0,", "line 2, column 1: the rows start in different columns"),
        ("#N/A,1\n1,0", "line 1, column 1: a spreadsheet's error"),
        ("0,1,0\n1,n/a,n/a", "line 2, column 3"),
        ("0,1;1,0\n1,0;0,1", "two kinds of separator"),
        ("0,1 1,1\n1,1 0,1", "two kinds of separator"),
        ("010\nand then\n111", "line 2, column 1: this line is neither"),
        ("010\n001\n111 is the last row", "line 3, column 5"),
        ("[code]010\n001\n11[/code]", "row 3 has 2 values"),
        ("[[[0,1]],[[1,0]]]", "three dimensions"),
        ("[[0,1],\n[1,0", "never closed"),
        ("[[0 1 ... 1]\n ...\n [0 1 ... 1]]", "left out"),
    ] {
        assert_refused(text, cause);
    }
}

fn npy(kind: &str, order: &str, shape: &str, values: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {kind}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), values].concat()
}

#[test]
fn a_faulty_npy_is_refused_with_its_cause() {
    for (bytes, cause) in [
        (npy("'|u1'", "False", "(2, 2)", &[0, 1, 1]), "cut short in row 2 of 2"),
        (npy("'|u1'", "False", "(1, 2)", &[0, 1, 1]), "more follows"),
        (npy("'|u1'", "False", "(2, 2, 2)", &[1; 8]), "3 dimensions"),
        (npy("'|u1'", "False", "(1,)", &[1]), "1 dimensions"),
        (npy("'|O'", "False", "(1, 1)", &[1]), "Python objects"),
        (npy("[('a', '|u1')]", "False", "(1, 1)", &[1]), "not booleans or integers"),
        (npy("'|i1'", "True", "(2, 1)", &[0, 255]), "-1, in column 1, row 2, is no state"),
        (npy("'>u2'", "False", "(1, 1)", &[1, 0]), "256, in row 1, column 1"),
        (npy("'|u1'", "False", "(2000000000, 2000000000)", &[]), "it claims 2,000,000,000 by"),
        (npy("'<u8'", "False", "(1, 2000000000)", &[]), "cut short in row 1"),
        (npy(&"[".repeat(5000), "False", "(1, 1)", &[1]), "not booleans or integers"),
        (npy("'|u1'", "Maybe", "(1, 1)", &[1]), "header is damaged"),
        (b"\x93NUMPY\x02\0\xff\xff\xff\xff".into(), "header is damaged"),
    ] {
        assert_refused(bytes, cause);
    }
}

#[test]
fn an_npy_may_have_spare_axes_and_any_byte_for_true() {
    let values = [0, 255, 0, 0, 0, 2, 1, 1, 1];
    for shape in ["(3, 3)", "(3, 3, 1)", "(1, 1, 3, 3)", "(3L, 3L)"] {
        assert_eq!(cells_of(&open(npy("'|b1'", "False", shape, &values))), GLIDER, "{shape}");
    }
}
