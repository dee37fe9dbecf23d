use super::*;

/// From each article's gold and predicted labels, out of A and B.
fn grid(articles: &[(&str, &str)]) -> Grid {
    let mut cells = Vec::new();
    for (article, (gold_labels, predicted_labels)) in articles.iter().enumerate() {
        for (label, name) in ['A', 'B'].into_iter().enumerate() {
            let predicted = predicted_labels.contains(name);
            cells.push(Cell {
                label,
                article,
                score: f32::from(predicted),
                predicted,
                gold: gold_labels.contains(name),
                term: false,
            });
        }
    }
    Grid::new(cells)
}

#[test]
fn an_article_without_labels_or_predictions_is_right() {
    assert_eq!(
        grid(&[("A", "A"), ("", "")]).measures().averages["instance_f1"],
        1.0
    );
}

#[test]
fn instance_f1_is_the_harmonic_mean_of_two_means() {
    let grid = grid(&[("AB", "A"), ("A", "AB")]);
    assert_eq!(
        ["instance_f1", "samples_f1", "accuracy"].map(|name| grid.measures().averages[name]),
        [0.75, 2.0 / 3.0, 0.0]
    );
}

#[test]
fn a_label_without_support_counts_as_zero() {
    let GridMeasures { averages, by_label } = grid(&[("A", "A"), ("A", "A")]).measures();
    assert_eq!(by_label[1]["support"], 0.0);
    assert_eq!(averages["micro_f1"], 1.0);
    assert_eq!(averages["macro_f1"], 0.5);
    assert_eq!(averages["present_macro_f1"], 1.0);
    assert_eq!(averages["absent_clean"], 1.0);
    assert_eq!(
        grid(&[("A", "A"), ("A", "B")]).measures().averages["absent_clean"],
        0.0
    );
    for measures in by_label.iter().chain([&averages]) {
        assert!(measures.values().all(|value| value.is_finite()));
    }
}

#[test]
fn average_precision_agrees_with_its_definition_under_ties() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..50 {
        let cell = |article| Cell {
            label: 0,
            article,
            score: f32::from(rng.u8(..5)),
            predicted: false,
            gold: article == 0 || rng.bool(),
            term: false,
        };
        let cells: Vec<_> = (0..20).map(cell).collect();
        let precision_at = |own: &Cell| {
            let above = || cells.iter().filter(|cell| cell.score >= own.score);
            above().filter(|cell| cell.gold).count() as f64 / above().count() as f64
        };
        let precisions: Vec<_> = cells
            .iter()
            .filter(|cell| cell.gold)
            .map(precision_at)
            .collect();
        let expected = precisions.iter().sum::<f64>() / precisions.len() as f64;
        assert!((Grid::new(cells).measures().averages["macro_ap"] - expected).abs() < 1e-12);
    }
}

/// Precision, recall and F1 by counting. Each is `blank` where nothing is predicted or deserved.
fn naive_measures<'a>(cells: impl Iterator<Item = &'a Cell>, blank: f64) -> [f64; 3] {
    let mut right = 0.0;
    let mut wrong = 0.0;
    let mut missed = 0.0;
    for cell in cells {
        right += f64::from(cell.predicted && cell.gold);
        wrong += f64::from(cell.predicted && !cell.gold);
        missed += f64::from(!cell.predicted && cell.gold);
    }
    if right + wrong + missed == 0.0 {
        [blank; 3]
    } else if right == 0.0 {
        [0.0; 3]
    } else {
        [
            right / (right + wrong),
            right / (right + missed),
            right / (right + (wrong + missed) / 2.0),
        ]
    }
}

/// `names` are those of the means of the three columns of `rows`.
#[track_caller]
fn assert_means(grid: &Grid, names: [&str; 3], rows: &[[f64; 3]]) {
    for (column, name) in names.into_iter().enumerate() {
        let mean = rows.iter().map(|row| row[column]).sum::<f64>() / rows.len() as f64;
        assert!(
            (grid.measures().averages[name] - mean).abs() < 1e-9,
            "{name}"
        );
    }
}

#[test]
fn every_average_agrees_with_a_naive_count() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let articles = rng.usize(1..9);
        let labels = rng.usize(1..5);
        let random_cell = |index| Cell {
            label: index % labels,
            article: index / labels,
            score: rng.f32(),
            predicted: rng.bool(),
            gold: rng.bool(),
            term: false,
        };
        let cells: Vec<_> = (0..articles * labels).map(random_cell).collect();
        let grid = Grid::new(cells.clone());

        let pooled = [naive_measures(cells.iter(), 0.0)];
        assert_means(
            &grid,
            ["micro_precision", "micro_recall", "micro_f1"],
            &pooled,
        );

        let by_label: Vec<_> = (0..labels)
            .map(|label| naive_measures(cells.iter().filter(|cell| cell.label == label), 0.0))
            .collect();
        assert_means(
            &grid,
            ["macro_precision", "macro_recall", "macro_f1"],
            &by_label,
        );

        let by_article: Vec<_> = cells
            .chunks(labels)
            .map(|own| naive_measures(own.iter(), 1.0))
            .collect();
        assert_means(
            &grid,
            ["instance_precision", "instance_recall", "samples_f1"],
            &by_article,
        );

        let is_right = |cell: &Cell| cell.predicted == cell.gold;
        let exact = cells.chunks(labels).filter(|own| own.iter().all(is_right));
        let accuracy = exact.count() as f64 / articles as f64;
        assert!((grid.measures().averages["accuracy"] - accuracy).abs() < 1e-9);
    }
}
