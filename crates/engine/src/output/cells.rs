//! A spreadsheet runs a cell that starts like a formula. An apostrophe before it, its *guard*, keeps
//! it text.

use std::borrow::Cow;

const GUARD: char = '\'';
const FORMULA_SIGNS: [char; 4] = ['=', '+', '-', '@'];

fn is_like_a_formula(text: &str) -> bool {
    text.trim_start().starts_with(FORMULA_SIGNS)
}

/// Whether the text has apostrophes before what is like a formula.
fn looks_guarded(text: &str) -> bool {
    text.starts_with(GUARD) && is_like_a_formula(text.trim_start_matches(GUARD))
}

/// Text for a CSV cell.
pub(crate) fn guarded(text: &str) -> Cow<'_, str> {
    if is_like_a_formula(text) {
        format!("{GUARD}{text}").into()
    } else {
        text.into()
    }
}

/// Text for a cell that will be read again by [`without_guard`]. If its own apostrophe would be taken
/// for a guard, it gets a real one. For CSV it must still be [`guarded`]; a cell of XLSX needs no more.
pub(crate) fn guarded_for_return(text: &str) -> String {
    if looks_guarded(text) {
        format!("{GUARD}{text}")
    } else {
        text.into()
    }
}

pub(crate) fn without_guard(cell: &str) -> &str {
    if looks_guarded(cell) {
        &cell[1..]
    } else {
        cell
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_text_comes_back_from_xlsx_and_from_a_csv_cell_that_is_no_formula() {
        let mut texts = vec![String::new()];
        for _ in 0..4 {
            let longer = |text: &String| ['\'', '=', '-', ' ', 'a'].map(|c| format!("{text}{c}"));
            texts = texts.iter().flat_map(longer).collect();
            for text in &texts {
                assert_eq!(without_guard(&guarded_for_return(text)), text);
                let cell = guarded(&guarded_for_return(text)).into_owned();
                assert!(!is_like_a_formula(&cell), "{cell}");
                assert_eq!(without_guard(&cell), text);
            }
        }
    }
}
