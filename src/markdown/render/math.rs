//! Formulas, as empty elements that hold their TeX.

use comrak::nodes::{NodeMath, NodeMathBlock};

use super::Writer;
use crate::markdown::formula::{self, MAX_FORMULA, TEX};

impl Writer<'_, '_> {
    pub(super) fn math(&mut self, math: &NodeMath) {
        if formula::is_false(math) || !self.formula(&math.literal, math.display_math) {
            self.text(&formula::written(math));
        }
    }

    /// Writes what is inside the block's paragraph. Until its closing line comes, that is its TeX.
    pub(super) fn math_block(&mut self, math: &NodeMathBlock) {
        if !(math.closed && self.formula(&math.literal, true)) {
            self.open("span", &[("class", "gb-tex")]);
            self.text(math.literal.trim_end());
            self.close();
        }
    }

    /// Returns false, and writes nothing, if the formula is empty or too long.
    fn formula(&mut self, tex: &str, display: bool) -> bool {
        let tex = tex.trim();
        let fits = (1..=MAX_FORMULA).contains(&tex.len());
        if fits {
            // The TeX comes last, so that it is set again whenever the element changes.
            match display {
                // A wide one scrolls, which takes the focus on a keyboard.
                true => self.open("span", &[("class", "gb-math gb-display"), ("tabindex", "0"), (TEX, tex)]),
                false => self.open("span", &[("class", "gb-math"), (TEX, tex)]),
            }
            self.close();
        }
        fits
    }
}
