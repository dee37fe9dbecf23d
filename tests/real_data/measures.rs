use litlabel_eval::{Cell, Grid, GridMeasures, rank_sum_p};
use serde_json::Value;

use super::{data, lab};

fn assert_near(found: f64, expected: f64, within: f64, name: &str) {
    assert!(
        (found - expected).abs() < within,
        "{name}: {found}, not {expected}"
    );
}

#[test]
#[ignore = "needs real data"]
fn eval_gives_the_official_scorers_figures() {
    let line = "eval --gold data/litcovid/scorer_gold.csv --predictions data/litcovid/scorer_predictions.csv --format json";
    let scores: Value = lab().run(line).parse().unwrap();
    for (average, figures) in [
        ("micro", [0.9304, 0.8028, 0.8619]),
        ("macro", [0.9102, 0.7483, 0.8186]),
        ("instance", [0.8923, 0.8330, 0.8616]),
    ] {
        for (measure, figure) in ["precision", "recall", "f1"].iter().zip(figures) {
            let name = format!("{average}_{measure}");
            assert_near(scores[&name].as_f64().unwrap(), figure, 5e-5, &name);
        }
    }
}

#[test]
#[ignore = "needs real data"]
fn the_measures_match_scikit_learn_and_scipy() {
    let oracle: Value = std::fs::read_to_string(data().join("oracles/metrics_oracle.json"))
        .unwrap()
        .parse()
        .unwrap();
    let [gold, scores, predicted] = ["gold", "scores", "pred"]
        .map(|name| serde_json::from_value::<Vec<Vec<f32>>>(oracle[name].clone()).unwrap());
    let places =
        (0..gold.len()).flat_map(|article| (0..gold[0].len()).map(move |label| (article, label)));
    let cell = |(article, label): (usize, usize)| Cell {
        label,
        article,
        score: scores[article][label],
        predicted: predicted[article][label] == 1.0,
        gold: gold[article][label] == 1.0,
        term: false,
    };
    let GridMeasures { averages, by_label } = Grid::new(places.map(cell).collect()).measures();
    let expect = |found: f64, path: &str| {
        assert_near(
            found,
            oracle.pointer(path).and_then(Value::as_f64).expect(path),
            1e-6,
            path,
        )
    };
    for measure in ["precision", "recall", "f1"] {
        for average in ["macro", "micro"] {
            expect(
                averages[&format!("{average}_{measure}")],
                &format!("/zero_division_0/{average}/{measure}"),
            );
        }
        for (label, measures) in by_label.iter().enumerate() {
            expect(
                measures[measure],
                &format!("/zero_division_0/per_label/{measure}/{label}"),
            );
            expect(measures["ap"], &format!("/ap/per_label/{label}"));
        }
    }
    for average in ["macro", "micro"] {
        expect(
            averages[&format!("{average}_ap")],
            &format!("/ap/{average}"),
        );
        expect(
            averages[&format!("{average}_binary_ap")],
            &format!("/ap/{average}_on_binary_predictions"),
        );
    }
    expect(averages["accuracy"], "/subset_accuracy");
    assert_near(averages["instance_f1"], 0.6409, 5e-5, "instance_f1");
    let [a, b] = ["a", "b"]
        .map(|name| serde_json::from_value::<Vec<f64>>(oracle["rank_sum"][name].clone()).unwrap());
    expect(
        rank_sum_p(&a, &b),
        "/rank_sum/ranksums_no_tie_correction/pvalue",
    );
}
