/// Declares an enumeration from rows of `Variant = number => "name"`, with conversions both ways for each column.
#[macro_export]
macro_rules! named_enum {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident {
            $($(#[$variant_attribute:meta])* $variant:ident = $number:literal => $text:literal,)*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility enum $name {
            $($(#[$variant_attribute])* #[doc = ""] #[doc = concat!("`", $text, "`")] $variant = $number,)*
        }

        #[allow(dead_code, reason = "few enumerations need every conversion")]
        impl $name {
            /// Every variant.
            $visibility const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The variant that Direct3D's formats store as `number`.
            #[inline]
            $visibility const fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The name in listings.
            $visibility const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            /// The first variant with this name in listings.
            $visibility fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.name() == name)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
