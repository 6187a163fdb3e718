//! The colours that follow from a brand's. No text is ever set in the brand's colour, only on it, so
//! any colour can be read.

type Rgb = [u8; 3];

const DEFAULT_BRAND: Rgb = [0xc8, 0x10, 0x2e];
const BLACK: Rgb = [0; 3];
const WHITE: Rgb = [0xff; 3];

/// The dark scheme's `--page` in `page.css`.
const DARK_PAGE: Rgb = [0x11, 0x11, 0x13];

/// What WCAG asks of a control against what is around it.
const LEAST_CONTRAST_OF_CONTROL: f64 = 3.0;

/// The custom properties that `page.css` leaves open.
pub fn css(brand: Option<Rgb>) -> String {
    let brand = brand.unwrap_or(DEFAULT_BRAND);
    let rule = |fill| format!(":root{{--brand:{};--on-brand:{}}}", hex(fill), hex(text_on(fill)));
    format!("{}@media (prefers-color-scheme:dark){{{}}}", rule(brand), rule(visible_in_dark(brand)))
}

/// One of black and white has a contrast of at least 4.58 with any colour.
fn text_on(fill: Rgb) -> Rgb {
    if contrast(fill, WHITE) >= contrast(fill, BLACK) { WHITE } else { BLACK }
}

/// The colour, made only as much brighter as it must be. Scaling it keeps a navy blue, where adding
/// white would turn it grey.
fn visible_in_dark(color: Rgb) -> Rgb {
    let brighter = |color: &Rgb| Some(color.map(|part| part.saturating_add(2 + part / 24)));
    let is_visible = |color: &Rgb| contrast(*color, DARK_PAGE) >= LEAST_CONTRAST_OF_CONTROL;
    std::iter::successors(Some(color), brighter).find(is_visible).unwrap_or(WHITE)
}

/// WCAG 2's contrast ratio.
fn contrast(one: Rgb, other: Rgb) -> f64 {
    let (one, other) = (luminance(one) + 0.05, luminance(other) + 0.05);
    one.max(other) / one.min(other)
}

fn luminance(color: Rgb) -> f64 {
    let [red, green, blue] = color.map(|part| match f64::from(part) / 255.0 {
        dark if dark <= 0.04045 => dark / 12.92,
        part => ((part + 0.055) / 1.055).powf(2.4),
    });
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

fn hex(color: Rgb) -> String {
    format!("#{}", data_encoding::HEXLOWER.encode(&color))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_can_be_read_on_any_brand_in_either_scheme() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let brand = std::array::from_fn(|_| random.u8(..));
            for fill in [brand, visible_in_dark(brand)] {
                assert!(contrast(fill, text_on(fill)) >= 4.5, "{brand:?}");
            }
        }
        assert_eq!(visible_in_dark([0xff, 0xd4, 0]), [0xff, 0xd4, 0]);
        assert!(contrast(visible_in_dark(BLACK), DARK_PAGE) >= 3.0);
    }
}
