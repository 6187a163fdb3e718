//! How fast one instance of `serve-lines` makes a draw's orders. It is bound by its share of a
//! processor, which Lambda sets by its memory. The figures are those of the `large-draw` benchmark.

/// With a whole processor, which more memory does not make faster.
pub const MOST_ORDERS_PER_SECOND: f64 = 1700.0;

const LEAST_MEGABYTES: f64 = 512.0;
const MEGABYTES_OF_A_PROCESSOR: f64 = 1769.0;
const ORDERS_PER_SECOND_AT_LEAST_MEMORY: f64 = 500.0;

/// The `ServingMemory` that keeps this pace.
pub fn megabytes(orders_per_second: f64) -> f64 {
    let beyond_least = (orders_per_second - ORDERS_PER_SECOND_AT_LEAST_MEMORY)
        / (MOST_ORDERS_PER_SECOND - ORDERS_PER_SECOND_AT_LEAST_MEMORY);
    LEAST_MEGABYTES + beyond_least.clamp(0.0, 1.0) * (MEGABYTES_OF_A_PROCESSOR - LEAST_MEGABYTES)
}
