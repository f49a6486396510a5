//! Arrays and pictures, against NumPy and ffmpeg.

use crate::support::*;

/// Debian's NumPy belongs to the system's own Python.
fn numpy(folder: &Folder, script: &str) -> String {
    folder.write("script.py", format!("import numpy as np\n{script}"));
    let output = folder.shell("PATH=/usr/bin:$PATH python3 script.py").output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn numpy_reads_our_array_and_steps_it_as_we_do() {
    let folder = Folder::new();
    folder.succeed("run --size 131x70 --seed 5 --density 0.1 --gens 0 --engine cpu --out start.npy");
    folder.succeed("run start.npy --edges wrap --gens 30 --engine gpu --out end.npy");
    let script = "a, end = np.load('start.npy'), np.load('end.npy')
for _ in range(30):
    n = sum(np.roll(a, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1))
    a = ((n == 3) | (n == 4) & (a == 1)).astype('uint8')
print(end.shape, end.dtype, (a == end).all(), a.any())";
    assert_eq!(numpy(&folder, script), "(70, 131) uint8 True True\n");
}

#[test]
fn we_read_numpys_arrays_of_every_type_and_order() {
    let folder = Folder::new();
    let script = "a = np.fromfunction(lambda y, x: (x * x + 3 * y) % 7 == 1, (9, 70))
for index, kind in enumerate(['?', 'u1', 'i1', '>i2', '<u4', 'i8', 'f2', 'f8']):
    np.save(f'c{index}.npy', a.astype(kind))
    np.save(f'f{index}.npy', np.asfortranarray(a.astype(kind)))
np.savez('stored.npz', board=a)
np.savez_compressed('packed.npz', a, a.T)
np.save('mask.npy', 255 * a.astype('u1')[..., None])
np.savetxt('saved.csv', a, delimiter=',')
open('printed.txt', 'w').write(repr(a.astype('int8')))
open('list.txt', 'w').write(str(a.tolist()))";
    numpy(&folder, script);
    let all = (0..9).flat_map(|y| (0..70).map(move |x| (y, x, 1)));
    let wanted: Cells = all.filter(|(y, x, _)| (x * x + 3 * y) % 7 == 1).collect();
    let files: Vec<String> = folder.names().into_iter().filter(|name| name != "script.py").collect();
    assert_eq!(files.len(), 22);
    for (file, engine) in files.iter().flat_map(|file| [(file, "cpu"), (file, "hashlife")]) {
        assert!(
            cells_of(&folder.succeed(&format!("run {file} --gens 0 --engine {engine} --out -"))) == wanted,
            "{file}"
        );
    }
    let piped = folder.shell("cat f1.npy | ashfield run - --gens 0 --engine cpu --out -").output().unwrap();
    assert!(cells_of(&String::from_utf8(piped.stdout).unwrap()) == wanted);
}

#[test]
fn a_bounded_grid_is_written_whole_and_comes_back_in_its_place() {
    let folder = Folder::new();
    let digest = |arguments: &str| folder.json(&format!("run {arguments} --engine cpu"))["digest"].clone();
    let wanted = digest("glider --size 21x10 --edges dead --gens 4");
    for file in ["a.npy", "a.png", "a.pbm", "a.npy.gz"] {
        digest(&format!("glider --size 21x10 --edges dead --gens 0 --out {file}"));
        assert_eq!(digest(&format!("{file} --edges dead --gens 4")), wanted, "{file}");
        assert_eq!(digest(&format!("{file} --size 21x10 --gens 4")), wanted, "{file}");
        let open = folder.json(&format!("run {file} --gens 0 --engine cpu"));
        assert!(open["edges"] == "open" && open["width"] == 3, "{file}");
    }
}

#[test]
fn pictures_go_through_ffmpeg_and_back() {
    let folder = Folder::new();
    let wanted = folder.json("run --size 45x30 --seed 1 --density 0.2 --gens 0 --engine cpu --out ours.png");
    folder.succeed("run ours.png --edges wrap --gens 0 --engine cpu --out ours.pbm");
    let script =
        "ffmpeg -i ours.png -pix_fmt rgb24 -flags +ildct interlaced.png && ffmpeg -i ours.pbm -pix_fmt gray dark.png";
    assert!(folder.shell(script).output().unwrap().status.success());
    for (file, tone) in [("interlaced.png", "light"), ("dark.png", "dark")] {
        let arguments = format!("run {file} --edges wrap --gens 0 --engine cpu");
        assert_eq!(folder.json(&arguments)["digest"], wanted["digest"], "{file}");
        assert!(stderr(&folder.run(&arguments)).contains(&format!("its {tone} (")), "{file}");
    }
}

#[test]
fn a_state_that_the_rule_or_the_format_lacks_is_refused() {
    let folder = Folder::new();
    folder.write("a.txt", "0 1 0\n1 0 2\n");
    folder.refuse("run a.txt", 1, "state 2, first in row 2, column 3");
    folder.refuse("run a.txt --rule WireWorld --out a.png", 1, "a .png file holds two states");
    // This run would take hours, so the refusal has to come first.
    folder.refuse(
        "run --size 4194305x16 --gens 1e9 --no-skip --engine cpu --out a.png",
        1,
        "too large for that format",
    );
    assert_eq!(folder.json("run a.txt --rule WireWorld --gens 0")["population"], 3);
}

#[test]
fn a_drawn_board_fills_a_grid_of_its_own_size() {
    let folder = Folder::new();
    folder.write("numbers.txt", "11100000\n00000000\n00000000\n00000000\n");
    let wanted = folder.json("run numbers.txt --edges dead --gens 1 --engine cpu");
    for live in ["*", "#"] {
        folder.write("board.txt", folder.read("numbers.txt").replace('0', ".").replace('1', live));
        for flags in ["--edges dead", "--size 8x4 --edges dead"] {
            let got = folder.json(&format!("run board.txt {flags} --gens 1 --engine cpu"));
            assert_eq!((&got["digest"], &got["width"]), (&wanted["digest"], &wanted["width"]), "{live} {flags}");
        }
    }
}
