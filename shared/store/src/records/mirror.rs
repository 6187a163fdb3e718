//! Records that have the same fields as their domain type.

/// Defines a record and its conversions both ways, so that a field added to the domain's type does
/// not compile until it has been given a stored form. A field that holds other records says so
/// with `as each`, `as values` or `as optional`.
macro_rules! record_of {
    ($domain:ident => $record:ident {
        $($(#[$attribute:meta])* $field:ident: $stored:ty $(as $convert:ident)?),* $(,)?
    }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub(crate) struct $record {
            $($(#[$attribute])* $field: $stored),*
        }

        impl From<$record> for $domain {
            fn from(record: $record) -> Self {
                Self { $($field: record_of!(@convert record.$field $(, $convert)?)),* }
            }
        }

        impl From<$domain> for $record {
            fn from(value: $domain) -> Self {
                Self { $($field: record_of!(@convert value.$field $(, $convert)?)),* }
            }
        }
    };
    (@convert $value:expr) => { $value.into() };
    (@convert $value:expr, optional) => { $value.map(Into::into) };
    (@convert $value:expr, each) => { $value.into_iter().map(Into::into).collect() };
    (@convert $value:expr, values) => {
        $value.into_iter().map(|(key, value)| (key, value.into())).collect()
    };
}

pub(super) use record_of;
