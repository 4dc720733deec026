//! The few facts that a prompt needs from an APK's manifest, which is in Android's binary XML.

const STRING_POOL: u16 = 0x0001;
const START_ELEMENT: u16 = 0x0102;
const UTF8_FLAG: u32 = 0x100;
const STRING_VALUE: u8 = 3;
const INTEGER_VALUES: std::ops::RangeInclusive<u8> = 0x10..=0x11;
const MAX_STRING_UNITS: usize = 1_000;
const MAX_PERMISSIONS: usize = 1_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Manifest {
    pub(super) package: String,
    /// Unset in a base APK.
    pub(super) split: Option<String>,
    /// Empty where the manifest refers to a resource for it.
    pub(super) version_name: String,
    pub(super) version_code: u32,
    pub(super) permissions: Vec<String>,
}

/// `None` unless the bytes are such a manifest.
pub(crate) fn parse(bytes: &[u8]) -> Option<Manifest> {
    let (mut rest, mut strings) = (bytes.get(usize::from(u16_at(bytes, 2)?)..)?, None);
    let mut manifest = None::<Manifest>;
    while !rest.is_empty() {
        let size = Some(u32_at(rest, 4)? as usize).filter(|size| *size >= 8)?;
        let chunk;
        (chunk, rest) = rest.split_at_checked(size)?;
        match u16_at(chunk, 0)? {
            STRING_POOL => strings = strings.or(Some(Strings(chunk))),
            START_ELEMENT => {
                let body = chunk.get(usize::from(u16_at(chunk, 2)?)..)?;
                let element = Element { body, strings: strings? };
                match (element.name().as_deref(), &mut manifest) {
                    (Some("manifest"), None) => manifest = Some(element.as_root()?),
                    (_, None) => return None,
                    (Some("uses-permission" | "uses-permission-sdk-23"), Some(manifest))
                        if manifest.permissions.len() < MAX_PERMISSIONS =>
                    {
                        manifest.permissions.extend(element.text("name"));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
    manifest
}

#[derive(Clone, Copy)]
struct Strings<'a>(&'a [u8]);

impl Strings<'_> {
    fn get(self, index: u32) -> Option<String> {
        let pool = self.0;
        let index = Some(index).filter(|index| Some(*index) < u32_at(pool, 8))? as usize;
        let offset = u32_at(pool, usize::from(u16_at(pool, 2)?) + index * 4)?;
        let data = pool.get(u32_at(pool, 20)? as usize + offset as usize..)?;
        if u32_at(pool, 16)? & UTF8_FLAG == 0 {
            let units = Some(usize::from(u16_at(data, 0)?)).filter(|n| *n <= MAX_STRING_UNITS)?;
            let units: Option<Vec<_>> = (1..=units).map(|at| u16_at(data, at * 2)).collect();
            return String::from_utf16(&units?).ok();
        }
        // The length in UTF-16 units comes first, then the one in bytes.
        let (length, text) = short_length(short_length(data)?.1)?;
        let text = text.get(..length).filter(|_| length <= MAX_STRING_UNITS)?;
        String::from_utf8(text.to_vec()).ok()
    }
}

/// A length of one byte, or of two if the first has its top bit set, and what follows it.
fn short_length(data: &[u8]) -> Option<(usize, &[u8])> {
    match data {
        [high @ 0x80..=0xff, low, rest @ ..] => {
            Some(((usize::from(high & 0x7f) << 8) | usize::from(*low), rest))
        }
        [length, rest @ ..] => Some((usize::from(*length), rest)),
        [] => None,
    }
}

struct Element<'a> {
    body: &'a [u8],
    strings: Strings<'a>,
}

impl Element<'_> {
    fn name(&self) -> Option<String> {
        self.strings.get(u32_at(self.body, 4)?)
    }

    fn as_root(&self) -> Option<Manifest> {
        let code = self.value("versionCode").filter(|(kind, _)| INTEGER_VALUES.contains(kind));
        Some(Manifest {
            package: self.text("package")?,
            split: self.text("split").filter(|split| !split.is_empty()),
            version_name: self.text("versionName").unwrap_or_default(),
            version_code: code.map_or(0, |(_, code)| code),
            permissions: Vec::new(),
        })
    }

    fn text(&self, name: &str) -> Option<String> {
        let (_, index) = self.value(name).filter(|(kind, _)| *kind == STRING_VALUE)?;
        self.strings.get(index)
    }

    /// The type and the data of an attribute.
    fn value(&self, name: &str) -> Option<(u8, u32)> {
        let field = |at| u16_at(self.body, at).map(usize::from);
        let (start, size, count) = (field(8)?, field(10)?.max(20), field(12)?);
        let mut attributes = self.body.get(start..)?.chunks_exact(size).take(count);
        let attribute = attributes.find(|attribute| {
            u32_at(attribute, 4).and_then(|index| self.strings.get(index)).as_deref() == Some(name)
        })?;
        Some((attribute[15], u32_at(attribute, 16)?))
    }
}

fn u16_at(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn u32_at(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::parse;

    /// What aapt2 made of `sample.xml` beside it.
    const SAMPLE: &[u8] = include_bytes!("testdata/sample.axml");

    #[test]
    fn reads_what_aapt2_wrote() {
        let manifest = parse(SAMPLE).unwrap();
        assert_eq!(manifest.package, "com.example.sample");
        assert_eq!((manifest.version_name.as_str(), manifest.version_code), ("1.2 测试版", 12));
        assert_eq!(manifest.permissions, ["android.permission.CAMERA"]);
        assert_eq!(manifest.split, None);
    }

    proptest! {
        #[test]
        fn a_damaged_manifest_never_panics(
            damage in prop::collection::vec((0..SAMPLE.len(), any::<u8>()), 1..8),
            length in 0..=SAMPLE.len() * 2,
        ) {
            let mut bytes = SAMPLE.to_vec();
            for (at, byte) in damage {
                bytes[at] = byte;
            }
            bytes.truncate(length);
            let package = parse(&bytes).map(|manifest| manifest.package).unwrap_or_default();
            prop_assert!(package.chars().count() <= super::MAX_STRING_UNITS);
        }
    }
}
