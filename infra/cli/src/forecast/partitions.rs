//! How far to warm a table. Its keys are hashed over its partitions, so some partition gets more than
//! its share, and throttles long before the table has reached its total.

/// What a new table has, and what one partition takes.
pub const NEW_TABLE_WRITE_UNITS: u64 = 4000;
const PARTITION_WRITE_UNITS: u64 = 1000;

/// A partition's load is kept this many standard deviations below its limit.
const MARGIN: f64 = 3.0;

/// Writes that are spread evenly over a number of partition keys.
#[derive(Clone, Copy)]
pub struct Writes {
    pub units_per_second: f64,
    pub keys: f64,
}

pub fn warm_write_units(all: &[Writes]) -> u64 {
    let total: f64 = all.iter().map(|writes| writes.units_per_second).sum();
    let squares: f64 = all.iter().map(|writes| writes.units_per_second.powi(2) / writes.keys).sum();
    let suffices = |&units: &u64| {
        let share = (PARTITION_WRITE_UNITS as f64) / units as f64;
        let deviation = (squares * share * (1.0 - share)).sqrt();
        total * share + MARGIN * deviation <= PARTITION_WRITE_UNITS as f64
    };
    let mut steps = (NEW_TABLE_WRITE_UNITS..).step_by(PARTITION_WRITE_UNITS as usize);
    steps.find(suffices).expect("enough partitions always suffice")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fewer_the_keys_the_further_past_its_load_a_table_is_warmed() {
        let warm = |keys| warm_write_units(&[Writes { units_per_second: 30_000.0, keys }]);
        assert_eq!(warm(f64::INFINITY), 30_000);
        assert!((60_000..90_000).contains(&warm(256.0)));
    }
}
