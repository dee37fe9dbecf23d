//! Numbers in messages.

/// `1,204`.
pub fn with_separators(number: u64) -> String {
    if number < 1000 {
        return number.to_string();
    }
    format!("{},{:03}", with_separators(number / 1000), number % 1000)
}

/// `1 article`, `1,204 articles`.
pub fn counted(count: u64, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", with_separators(count))
}
