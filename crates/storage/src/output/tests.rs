use super::*;

fn written(path: &Path, content: &str) -> Output {
    let mut output = Output::create(path).unwrap();
    output.write_all(content.as_bytes()).unwrap();
    output
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn nothing_changes_until_an_output_is_published() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    fs::write(&path, "old").unwrap();
    drop(written(&path, "abandoned"));
    let output = written(&path, "new");
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    output.publish().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    assert_eq!(names(folder.path()), ["out"]);
}

#[test]
fn a_large_output_is_whole_though_it_is_synced_while_written() {
    let folder = tempfile::tempdir().unwrap();
    let mut output = Output::create(&folder.path().join("out")).unwrap();
    let pieces: Vec<_> = (0..5).map(|byte| vec![byte; 15 << 20]).collect();
    pieces.iter().for_each(|piece| output.write_all(piece).unwrap());
    output.publish().unwrap();
    assert!(fs::read(folder.path().join("out")).unwrap() == pieces.concat());
}

#[test]
fn a_path_that_cannot_be_written_is_refused_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |path: &Path| Output::create(path).unwrap_err().to_string();
    assert!(refusal(&folder.path().join("nodir/u.json")).ends_with("nodir does not exist"));
    assert!(refusal(folder.path()).ends_with("it is a folder"));
    assert!(refusal(&folder.path().join("new/")).ends_with("it is a folder"));
    assert!(refusal(Path::new("")).ends_with("is empty"));

    let (one, other) = (folder.path().join("a"), folder.path().join("./a"));
    let twice = Output::create_all([&one, &other]).unwrap_err();
    assert!(twice.to_string().ends_with("named for two outputs"));
    assert!(names(folder.path()).is_empty());
}

#[test]
fn a_failure_puts_back_what_was_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new, blocked] = ["old", "new", "blocked"].map(|name| folder.path().join(name));
    fs::write(&old, "old").unwrap();
    let outputs = [&old, &new, &blocked].map(|path| written(path, "changed"));
    fs::create_dir(&blocked).unwrap();
    assert!(Output::publish_all(outputs).unwrap_err().to_string().contains("blocked"));
    assert_eq!(fs::read_to_string(&old).unwrap(), "old");
    assert_eq!(names(folder.path()), ["blocked", "old"]);
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    symlink("file", &link).unwrap();
    written(&link, "first").publish().unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    written(&link, "second").publish().unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&file).unwrap(), "second");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
}

#[cfg(target_os = "linux")]
#[test]
fn an_inherited_descriptor_is_appended_to() {
    use std::io::Read;
    use std::os::fd::AsRawFd;
    let mut held = tempfile::NamedTempFile::new().unwrap();
    held.write_all(b"log, ").unwrap();
    let path = PathBuf::from(format!("/dev/fd/{}", held.as_file().as_raw_fd()));
    written(&path, "proof").publish().unwrap();
    assert_eq!(fs::read_to_string(held.path()).unwrap(), "log, proof");

    let (mut reader, writer) = io::pipe().unwrap();
    written(Path::new(&format!("/dev/fd/{}", writer.as_raw_fd())), "piped").publish().unwrap();
    drop(writer);
    let mut received = String::new();
    reader.read_to_string(&mut received).unwrap();
    assert_eq!(received, "piped");
    assert!(matches!(Destination::of(Path::new("/dev/stdout")), Ok(Destination::Stdout)));
}
