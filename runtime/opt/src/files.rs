//! Reading the input and writing the output.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use crate::Error;

const BYTECODE_MAGIC: &[u8] = b"ML\xEFR";

/// The name and the text of a file, or of standard input for `-`.
pub(crate) fn read(path: &Path, stdin: &mut dyn Read) -> Result<(String, String), Error> {
    let (file, bytes) = if path == "-" {
        let mut bytes = Vec::new();
        ("<stdin>".to_owned(), stdin.read_to_end(&mut bytes).map(|_| bytes))
    } else {
        (path.display().to_string(), fs::read(path))
    };
    match bytes.map(String::from_utf8) {
        Ok(Ok(text)) => Ok((file, text)),
        Ok(Err(error)) if error.as_bytes().starts_with(BYTECODE_MAGIC) => {
            Err(Error::Bytecode(file))
        }
        Ok(Err(error)) => {
            let lines =
                error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n');
            let column = lines.clone().next_back().map_or(0, <[u8]>::len) + 1;
            Err(Error::Encoding { file, line: lines.count(), column })
        }
        Err(source) => Err(Error::Read { file, source }),
    }
}

/// Lets `print` write to a file, or to standard output for `-` or no path. A closed pipe is not an error.
pub(crate) fn write(
    path: Option<&Path>,
    stdout: &mut dyn Write,
    print: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::new(out);
        print(&mut out).and_then(|()| out.flush())
    };
    let (file, written) = match path.filter(|&path| path != "-") {
        Some(path) => (path.display().to_string(), replace(path, buffered)),
        None => ("<stdout>".to_owned(), buffered(stdout)),
    };
    match written {
        Err(source) if source.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Write { file, source })
        }
        _ => Ok(()),
    }
}

/// Writes a file whole, or leaves it as it was.
fn replace(path: &Path, print: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(old) if old.is_file() && !old.permissions().readonly() => {
            let target = fs::canonicalize(path)?;
            let mut new = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
            new.as_file().set_permissions(old.permissions())?;
            print(&mut new)?;
            Ok(new.persist(target).map(drop)?)
        }
        Ok(_) => print(&mut File::create(path)?),
        Err(_) => print(&mut File::create(path)?).inspect_err(|_| _ = fs::remove_file(path)),
    }
}
