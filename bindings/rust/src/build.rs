//! For a `build.rs`. These run the `crosswarp` command, from `PATH` or from `CROSSWARP`.
//!
//! ```no_run
//! // In build.rs. The crate then has: include!(concat!(env!("OUT_DIR"), "/add.rs"));
//! crosswarp::build::translate("kernels/add.cu", &[]).unwrap();
//! ```

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Error, Result};

fn run(target: &str, suffix: &str, source: &Path, flags: &[&str]) -> Result<PathBuf> {
    let fail = Error::Translation;
    let folder = std::env::var_os("OUT_DIR")
        .ok_or_else(|| fail("OUT_DIR is not set; call this from build.rs".into()))?;
    let name =
        source.file_name().ok_or_else(|| fail(format!("'{}' is not a file", source.display())))?;
    let output = Path::new(&folder).join(name).with_extension(suffix);
    // The folder, since the source may include its neighbours.
    let watched = source
        .parent()
        .filter(|parent| !matches!(parent.to_str(), Some("" | ".")))
        .unwrap_or(source);
    println!("cargo::rerun-if-changed={}", watched.display());
    println!("cargo::rerun-if-env-changed=CROSSWARP");
    let program = std::env::var_os("CROSSWARP").unwrap_or_else(|| "crosswarp".into());
    let mut command = Command::new(&program);
    command
        .args(["translate", "--to", target])
        .args(flags)
        .arg("-o")
        .arg(&output)
        .arg("--")
        .arg(source);
    let result = command.output().map_err(|error| {
        fail(format!("cannot run '{}': {error}", Path::new(&program).display()))
    })?;
    if result.status.success() {
        Ok(output)
    } else {
        Err(fail(String::from_utf8_lossy(&result.stderr).into_owned()))
    }
}

/// Writes `NAME.rs` in `OUT_DIR`, for `include!`. The flags are those of `crosswarp translate`.
pub fn translate(source: impl AsRef<Path>, flags: &[&str]) -> Result<PathBuf> {
    run("rust", "rs", source.as_ref(), flags)
}

/// Writes `NAME.ptx` in `OUT_DIR`, for `include_bytes!` and [`Device::load`](crate::Device::load).
pub fn embed(source: impl AsRef<Path>, flags: &[&str]) -> Result<PathBuf> {
    run("ptx", "ptx", source.as_ref(), flags)
}
