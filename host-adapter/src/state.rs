//! What the host keeps: its key, and which phones it is paired with. Never a token, card or address.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use huahua_protocol::card::{Card, SERVICE_TYPE};
use huahua_protocol::keys::{PublicKey, SigningKey};
use huahua_protocol::{secret, wire};
use pem::Pem;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::{Host, Url};

const IDENTITY: &str = "host-identity.json";
const PROFILES: &str = "paired-phones.json";
/// The original HuAHua adapter's phones, which is never written. Ours were once kept there too.
const ORIGINAL_PROFILES: &str = "device-profiles.json";

pub(crate) struct StateDir(PathBuf);

pub(crate) struct Identity {
    pub(crate) host_id: String,
    pub(crate) key: SigningKey,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredIdentity {
    host_id: String,
    private_key_pem: String,
    public_key_spki: PublicKey,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Profile {
    pub(crate) device_id: String,
    pub(crate) display_name: String,
    pub(crate) discovery_service_type: String,
    /// The fingerprint to pin.
    pub(crate) device_key: String,
    /// The packs that the phone last granted.
    pub(crate) packs: Vec<String>,
    /// Paired over loopback, and so looked for nowhere else.
    pub(crate) loopback: bool,
}

impl From<&Card> for Profile {
    fn from(card: &Card) -> Self {
        Self {
            device_id: card.device_id.clone(),
            display_name: card.name.clone(),
            discovery_service_type: SERVICE_TYPE.into(),
            device_key: card.device_key.clone(),
            packs: card.packs.clone(),
            loopback: Url::parse(&card.endpoint).is_ok_and(|url| match url.host() {
                Some(Host::Ipv4(ip)) => ip.is_loopback(),
                Some(Host::Ipv6(ip)) => ip.is_loopback(),
                name => name == Some(Host::Domain("localhost")),
            }),
        }
    }
}

impl StateDir {
    pub(crate) fn open() -> anyhow::Result<Self> {
        let configured =
            std::env::var_os("XDG_CONFIG_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let home = || directories::BaseDirs::new().map(|dirs| dirs.home_dir().join(".config"));
        let dir =
            configured.or_else(home).context("there is no home folder: set XDG_CONFIG_HOME")?;
        let (dir, mut builder) = (dir.join("huahua-mcp"), DirBuilder::new());
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(&dir)
            .with_context(|| format!("cannot make {}", dir.display()))?;
        Ok(Self(dir))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// This computer's identity, made on first use.
    pub(crate) fn identity(&self) -> anyhow::Result<Identity> {
        let _lock = self.lock()?;
        let path = self.0.join(IDENTITY);
        // One that the original adapter made has the same form, and is only read.
        let Some(stored) = self.read::<StoredIdentity>(IDENTITY)? else {
            let (host_id, key) = (uuid::Uuid::new_v4().to_string(), SigningKey::generate());
            let private_key_pem = pem::encode(&Pem::new("PRIVATE KEY", key.pkcs8()));
            let public_key_spki = key.public_key();
            self.write(
                IDENTITY,
                &StoredIdentity { host_id: host_id.clone(), private_key_pem, public_key_spki },
            )?;
            return Ok(Identity { host_id, key });
        };
        #[cfg(unix)]
        anyhow::ensure!(
            std::os::unix::fs::MetadataExt::mode(&path.metadata()?) & 0o077 == 0,
            "other users can read {}: run `chmod 600` on it",
            path.display()
        );
        let key = pem::parse(&stored.private_key_pem).ok();
        let key = key.and_then(|pem| SigningKey::from_pkcs8(pem.contents()).ok());
        Ok(Identity { host_id: stored.host_id, key: key.with_context(|| damaged(&path))? })
    }

    /// By device id.
    pub(crate) fn profiles(&self) -> anyhow::Result<BTreeMap<String, Profile>> {
        if let Some(profiles) = self.read(PROFILES)? {
            return Ok(profiles);
        }
        let shared: BTreeMap<String, Value> = self.read(ORIGINAL_PROFILES)?.unwrap_or_default();
        // Only ours have a key to pin.
        let ours = shared.into_iter().filter_map(|(id, profile)| {
            let profile = Profile::deserialize(profile).ok()?;
            (!profile.device_key.is_empty()).then_some((id, profile))
        });
        Ok(ours.collect())
    }

    pub(crate) fn save(&self, profile: &Profile) -> anyhow::Result<()> {
        let _lock = self.lock()?;
        let mut profiles = self.profiles()?;
        if profiles.insert(profile.device_id.clone(), profile.clone()).as_ref() == Some(profile) {
            return Ok(());
        }
        self.write(PROFILES, &profiles)
    }

    pub(crate) fn forget(&self, profile: &Profile) -> anyhow::Result<()> {
        let _lock = self.lock()?;
        let mut profiles = self.profiles()?;
        profiles.remove(&profile.device_id);
        let _ = fs::remove_file(self.0.join(tools_file(profile)));
        self.write(PROFILES, &profiles)
    }

    /// What the phone listed last. It is only a cache, so a damaged one counts as none.
    pub(crate) fn tools(&self, profile: &Profile) -> Option<wire::Tools> {
        self.read(&tools_file(profile)).ok()?
    }

    pub(crate) fn save_tools(&self, profile: &Profile, tools: &wire::Tools) -> anyhow::Result<()> {
        self.write(&tools_file(profile), tools)
    }

    /// Two AI clients may start their hosts at the same moment.
    fn lock(&self) -> anyhow::Result<File> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.create(true).write(true).open(self.0.join("lock"));
        let file = file.with_context(|| format!("cannot write in {}", self.0.display()))?;
        file.lock()?;
        Ok(file)
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> anyhow::Result<Option<T>> {
        let path = self.0.join(name);
        match fs::read(&path) {
            Ok(bytes) => {
                serde_json::from_str(&decode_text(&bytes)).map(Some).with_context(|| damaged(&path))
            }
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
        }
    }

    /// Whole or not at all. A temporary file's mode is 0600.
    fn write(&self, name: &str, value: &impl Serialize) -> anyhow::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
        file.write_all(&serde_json::to_vec_pretty(value)?)?;
        file.as_file().sync_all()?;
        file.persist(self.0.join(name))?;
        Ok(())
    }
}

/// UTF-8, or the UTF-16 that Notepad and PowerShell write, without the byte-order mark.
fn decode_text(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    }
}

/// Named by a hash, since what a card carries is not safe as a file name.
fn tools_file(profile: &Profile) -> String {
    format!("tools-{}.json", secret::hash(&profile.device_key))
}

fn damaged(path: &Path) -> String {
    format!(
        "{} is damaged and was left as it is: repair it, or move it away and pair again",
        path.display()
    )
}
