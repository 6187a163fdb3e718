//! The demo sales, which `dev` opens and `rehearse` plays by default.

use domain::terms::Admission;

use crate::sale_file::SaleFile;

pub fn draw() -> SaleFile {
    SaleFile::parse("demo.toml", include_str!("demo.toml")).expect("the demo sale is valid")
}

/// The same goods in a plain race.
pub fn first_come() -> SaleFile {
    let mut file = draw();
    file.terms.id = "demo-first-come".parse().expect("the id is valid");
    file.terms.admission = Admission::FirstCome;
    file.page.translations.clear();
    file.page.description =
        "A **demo sale**: nothing is shipped and no money moves. This one is a race, and the fastest win.".into();
    file
}
