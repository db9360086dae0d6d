//! The data in a file's `{-# .. #-}` section.

use crate::Module;

/// One entry of a file's resources.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// Whether it stands under `external_resources`, and not `dialect_resources`.
    pub external: bool,
    /// The dialect or tool that it belongs to.
    pub owner: String,
    /// Its name.
    pub key: String,
    /// Its value.
    pub value: ResourceValue,
}

/// The value of a [`Resource`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ResourceValue {
    /// `true` or `false`
    Bool(bool),
    /// A string, which need not be UTF-8.
    String(Vec<u8>),
    /// Bytes, written in hexadecimal after their alignment.
    Blob {
        /// The alignment that the data asks for.
        alignment: u32,
        /// The data.
        data: Vec<u8>,
    },
}

impl Module {
    /// The resources that were read with the module, and that are printed with it.
    pub fn resources(&self) -> &[Resource] {
        &self.resources
    }

    /// The resources, to change.
    pub fn resources_mut(&mut self) -> &mut Vec<Resource> {
        std::sync::Arc::make_mut(&mut self.resources)
    }

    /// The data of `dense_resource<name>`.
    pub fn dense_resource(&self, name: &str) -> Option<&[u8]> {
        let found = self
            .resources
            .iter()
            .find(|entry| !entry.external && entry.owner == "builtin" && entry.key == name);
        if let ResourceValue::Blob { data, .. } = &found?.value { Some(data) } else { None }
    }
}
