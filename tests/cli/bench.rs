use crate::support::*;

#[test]
fn bench_compares_the_engines() {
    let report = Folder::new().json("bench --size 200x100 --rule HighLife");
    let rows = report["results"].as_array().unwrap();
    assert_eq!(rows.iter().map(|row| row["engine"].as_str().unwrap()).collect::<Vec<_>>(), ENGINES);
    let number = |row: usize, field: &str| rows[row][field].as_f64().unwrap();
    for (row, fields) in rows.iter().enumerate() {
        let rate = number(row, "cell_updates_per_second");
        assert!(0.0 < number(row, "slowest") && number(row, "slowest") <= rate && rate <= number(row, "fastest"));
        assert!((number(row, "speedup_over_cpu") * number(1, "cell_updates_per_second") / rate - 1.0).abs() < 1e-9);
        assert_eq!([number(row, "width"), number(row, "height")], [200.0, 100.0]);
        assert_eq!(fields["software_adapter"], fields["hardware"].as_str().unwrap().contains("(software)"));
    }
}
