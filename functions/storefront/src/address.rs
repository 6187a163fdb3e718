//! The sale that a link means, however it was typed or pasted.

use domain::ids::SaleId;
use percent_encoding::percent_decode_str;

/// `path` is all that follows `/s/`. A link in a chat often takes in the punctuation after it, and
/// in Chinese or Japanese the rest of the sentence too.
pub fn sale_in(path: &str) -> Option<SaleId> {
    let text = percent_decode_str(path).decode_utf8_lossy().to_ascii_lowercase();
    let is_of_id = |letter: char| letter.is_ascii_alphanumeric() || letter == '-';
    let (id, rest) = text.split_at(text.find(|letter| !is_of_id(letter)).unwrap_or(text.len()));
    // `demo_2` is more likely a slip for another sale than a way to write `demo`.
    let goes_on = rest.chars().take_while(char::is_ascii).any(is_of_id);
    id.parse().ok().filter(|_| !goes_on)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_means_its_sale_unless_it_could_mean_another() {
        for path in ["demo-2/", "Demo-2", "demo%2D2", "demo-2.", "demo-2).", "demo-2%E3%80%82x"] {
            assert_eq!(sale_in(path).unwrap().as_str(), "demo-2", "{path}");
        }
        for path in ["", "demo_2", "demo/2", "demo%202", "%E3%80%82"] {
            assert_eq!(sale_in(path), None, "{path}");
        }
    }
}
