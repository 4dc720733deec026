//! The `core` pack.

super::tools! {
    /// Version, roots, permissions and this client's packs.
    ServerInfo("server_info", CORE, Reads) {}

    /// Model, system, battery and storage.
    GetDeviceInfo("get_device_info", CORE, Reads) {}

    /// Show the owner a notification.
    NotifyUser("notify_user", CORE, Adds) {
        #[schemars(length(min = 1, max = 4000))]
        message: String,
        #[schemars(length(max = 200))]
        title: Option<String>,
    }

    /// A short-lived token and URLs for HTTP /upload and /download of big files.
    GetToken("get_token", CORE, Adds) {
        /// Uploading needs file.write
        #[schemars(length(max = 32))]
        packs: Option<Vec<String>>,
        name: Option<String>,
    }
}
