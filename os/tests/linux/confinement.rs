//! What a guest may reach, and what it sees there.

use crate::guest::{BUFFER, CREATE, Guest, READ_WRITE, Site, error};
use cyclade_os::linux::Errno::{EACCES, EBUSY, ELOOP, ENOENT, EROFS};
use cyclade_os::linux::{Launch, Notice};
use std::os::unix::fs::symlink;

#[test]
fn no_path_leaves_the_working_directory() {
    let site = Site::new();
    let secret = site.write("outside/secret", "secret");
    site.write("work/deep/er/file", "");
    symlink(&secret, site.path("work/absolute")).unwrap();
    symlink("../outside", site.path("work/relative")).unwrap();
    let mut guest = Guest::new(site.launch());
    assert_eq!(guest.call_on("symlink", &["../..", "deep/er/up"], &[]), 0);
    assert_eq!(guest.call_on("rename", &["deep/er", "er"], &[]), 0);
    let ways = [
        &secret,
        "../outside/secret",
        "deep/../../outside/secret",
        "absolute",
        "relative/secret",
        "er/up/outside/secret",
    ];
    for path in ways {
        assert_eq!(guest.read_file(path), Err(error(EACCES)), "{path}");
        assert_eq!(guest.open(path, CREATE), error(EACCES), "{path}");
        for name in ["stat", "access", "chmod", "truncate", "chdir"] {
            let argument = if name == "stat" { BUFFER } else { 0 };
            assert_eq!(guest.call_on(name, &[path], &[argument]), error(EACCES), "{name} {path}");
        }
    }
    assert_eq!(guest.notices, [Notice::Denied(secret.clone().into())]);
    assert!(guest.messages()[0].contains("--dir"));

    for (name, paths) in [
        ("unlink", &["relative/secret"][..]),
        ("rmdir", &["../outside"]),
        ("mkdir", &["../new"]),
        ("rename", &["relative/secret", "mine"]),
        ("rename", &["deep", "../moved"]),
        ("rename", &["../work", "../moved"]),
        ("link", &[&secret, "mine"]),
        ("symlink", &["anything", "../planted"]),
        ("open", &[".."]),
    ] {
        assert_eq!(guest.call_on(name, paths, &[]), error(EACCES), "{name} {paths:?}");
    }
    assert_eq!(std::fs::read_to_string(secret).unwrap(), "secret");
    assert_eq!(site.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn an_open_directory_is_no_way_out_after_it_moves() {
    let site = Site::new();
    site.write("secret", "secret");
    site.write("work/secret", "mine");
    site.write("work/a/b/file", "");
    let mut guest = Guest::new(site.launch());
    let directory = guest.open("a/b", 0) as u64;
    assert_eq!(guest.call("fchdir", &[directory]), 0);
    assert_eq!(guest.read_file("../../secret").unwrap(), "mine");
    assert_eq!(guest.call_on("rename", &["../b", "../../b"], &[]), 0);
    assert_eq!(guest.read_file("../secret").unwrap(), "mine");
    assert_eq!(guest.read_file("../../secret"), Err(error(EACCES)));
    let path = guest.put(b"../../secret\0");
    assert_eq!(guest.call("openat", &[directory, path]), error(EACCES));
}

#[test]
fn arguments_and_directories_grant_what_they_name_and_no_more() {
    let site = Site::new();
    let input = site.write("data/input", "input");
    site.write("data/sibling", "sibling");
    site.write("tree/a/leaf", "leaf");
    site.write("extra/file", "extra");
    symlink("data", site.path("alias")).unwrap();
    symlink("../extra/file", site.path("work/across")).unwrap();
    let mut guest = Guest::new(Launch {
        arguments: ["../alias/input", "--output=../data/output", "../tree", "/", ""]
            .map(Into::into)
            .into(),
        directories: vec![site.path("extra"), site.path("extra/../tree/a")],
        ..site.launch()
    });
    for (path, text) in [
        ("../alias/input", "input"),
        (&input, "input"),
        ("../tree/a/leaf", "leaf"),
        ("across", "extra"),
    ] {
        assert_eq!(guest.read_file(path).as_deref(), Ok(text));
    }
    assert!(guest.open("../data/output", CREATE) > 0 && site.path("data/output").exists());
    assert_eq!(guest.call_on("rename", &["../tree/a", "../tree/b"], &[]), 0);
    assert_eq!(guest.notices, []);

    assert_eq!(guest.read_file("../data/sibling"), Err(error(EACCES)));
    assert_eq!(guest.call_on("unlink", &[&input], &[]), 0);
    assert_eq!(guest.call_on("symlink", &["sibling", &input], &[]), 0);
    assert_eq!(guest.read_file(&input), Err(error(EACCES)));
}

#[test]
fn the_sysroot_comes_first_keeps_its_links_and_cannot_be_changed() {
    let site = Site::new();
    let library = site.write("work/root/usr/lib/real", "library");
    site.write("work/root/tmp/placeholder", "");
    for (target, link) in [
        ("usr/lib", "lib"),
        ("/usr/lib/real", "absolute"),
        ("../../../lib/real", "above"),
        ("loop", "loop"),
    ] {
        symlink(target, site.path("work/root").join(link)).unwrap();
    }
    let mut guest = Guest::new(Launch { sysroot: Some(site.path("work/root")), ..site.launch() });
    for path in ["/lib/real", "/absolute", "/above", "/../lib/../lib/real", &library] {
        assert_eq!(guest.read_file(path).as_deref(), Ok("library"), "{path}");
        assert_eq!(guest.open(path, READ_WRITE), error(EROFS));
        assert_eq!(guest.open(path, 0o1000), error(EROFS));
        assert_eq!(guest.call_on("truncate", &[path], &[0]), error(EROFS));
    }
    assert_eq!(guest.call_on("link", &["/lib/real", "mine"], &[]), error(EROFS));
    assert_eq!(guest.call_on("rename", &["/lib/real", "mine"], &[]), error(EROFS));
    assert_eq!(guest.call_on("unlink", &["/lib/real"], &[]), error(EROFS));
    assert_eq!(guest.call("fchmod", &[3, 0]), error(EROFS));
    assert_eq!(guest.open("root/loop", 0), error(ELOOP));
    assert_eq!(guest.call_on("access", &["/tmp"], &[2]), 0);
}

#[test]
fn the_sysroot_cannot_be_moved_from_under_its_protection() {
    let site = Site::new();
    site.write("work/above/root/real", "library");
    site.write("work/other/file", "");
    let sysroot = Some(site.path("work/above/root"));
    let mut guest = Guest::new(Launch { sysroot, ..site.launch() });
    assert_eq!(guest.call_on("rename", &["above", "moved"], &[]), error(EBUSY));
    assert_eq!(guest.call_on("rename", &["other", "above"], &[]), error(EBUSY));
    assert_eq!(guest.call_on("rename", &["other", "above/other"], &[]), 0);
}

#[test]
fn system_files_are_simulated_or_silently_absent() {
    let site = Site::new();
    site.write("bin/program", "the program");
    site.write("bin/neighbour", "");
    let mut guest = Guest::new(site.launch());
    assert_eq!(guest.read_file("/proc/cpuinfo").unwrap(), "toy");
    assert_eq!(guest.read_file("/sys/devices/system/cpu/online").unwrap(), "0\n");
    assert_eq!(guest.read_file("/proc/self/exe").unwrap(), "the program");
    assert_eq!(guest.open("/proc/self/exe", READ_WRITE), error(EROFS));
    let length = guest.call_on("readlink", &["/proc/self/exe"], &[BUFFER, 100]);
    assert_eq!(guest.text(BUFFER, length), "/program/program");
    for probe in
        ["/etc/ld.so.cache", "/etc/localtime", "/usr/lib/locale/locale-archive", "/proc/stat"]
    {
        assert_eq!(guest.open(probe, 0), error(ENOENT), "{probe}");
    }
    assert_eq!(guest.notices, []);
    assert_eq!(guest.open("/proc/self/fd", 0), error(EACCES));
    assert!(!guest.messages()[0].contains("--dir"), "no grant would help");
    assert_eq!(guest.open("/program/neighbour", 0), error(EACCES));

    let mut guest = Guest::new(Launch { directories: vec!["/proc/self".into()], ..site.launch() });
    assert_eq!(guest.open(&format!("/proc/{}/status", std::process::id()), 0), error(ENOENT));
}

#[test]
fn a_denied_path_stays_one_line_of_text() {
    let site = Site::new();
    let mut guest = Guest::new(site.launch());
    guest.open("../a\n\x1b[2J", 0);
    assert!(guest.messages()[0].contains(r"a\n\u{1b}[2J"), "{:?}", guest.messages());
}

#[test]
fn listings_inodes_and_times_do_not_depend_on_the_host() {
    let observe = |names: [&str; 4]| {
        let site = Site::new();
        for name in names {
            site.write(&format!("work/{name}"), name);
        }
        let mut guest = Guest::new(site.launch());
        let directory = guest.open(".", 0) as u64;
        let length = guest.call("getdents64", &[directory, BUFFER, 1000]);
        let listing = guest.text(BUFFER, length);
        guest.call_on("stat", &["b"], &[BUFFER]);
        (listing, guest.words::<4>(BUFFER))
    };
    let (listing, [_, _, size, time]) = observe(["c", "a", "b", "+"]);
    let names: String = listing.chars().filter(|letter| "+abc.".contains(*letter)).collect();
    assert_eq!((&*names, size, time), ("...+abc", 1, 1_577_836_800));
    assert_eq!(observe(["c", "a", "b", "+"]), observe(["b", "+", "c", "a"]));
}
