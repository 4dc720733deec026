//! The `file.read` pack.

use std::io::Cursor;

use huahua_protocol::reply::MAX_TEXT_BYTES;
use image::{ImageEncoder, Rgb, RgbImage};
use serde_json::json;

use super::fixture::{Phone, noise};

/// One text as Notepad and its kin save it.
pub(super) fn spellings(text: &str) -> [(&'static str, Vec<u8>); 6] {
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{crlf}");
    [
        ("plain", text.into()),
        ("cr", text.replace('\n', "\r").into()),
        ("bom", marked.clone().into()),
        ("utf16le", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("utf16be", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("gbk", encoding_rs::GBK.encode(&crlf).0.into()),
    ]
}

fn body(text: &str) -> Vec<&str> {
    text.lines().skip(1).collect()
}

#[test]
fn text_is_read_and_found_in_every_encoding() {
    let phone = Phone::asking();
    for (name, bytes) in spellings("name,city\n张三,北京\n") {
        phone.put(name, bytes);
        assert_eq!(
            phone.ok("read_file", json!({ "path": name })).split_once('\n').unwrap().1,
            "1\tname,city\n2\t张三,北京",
            "{name}"
        );
        for (pattern, hit) in [("北京$", "2: 张三,北京"), ("^NAME", "1: name,city")] {
            let found = phone
                .ok("search_files", json!({ "name": format!("re:^{name}$"), "content": pattern }));
            assert_eq!(body(&found), [format!("{}:{hit}", phone.absolute(name))]);
        }
    }
    assert!(phone.ok("read_file", json!({ "path": "gbk" })).contains("GBK, guessed"));
    phone.put("bare", "张三\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert!(phone.call("read_file", json!({ "path": "bare" })).text().contains("utf-16le"));
    assert_eq!(
        body(&phone.ok("read_file", json!({ "path": "bare", "encoding": "utf-16le" }))),
        ["1\t张三"]
    );
    phone.put("stray", ["一二三四五".as_bytes(), b"\xff\n"].concat());
    assert!(phone.ok("search_files", json!({ "content": "二三" })).contains("stray:1"));
    phone.put("cyrillic", [0xc4, 0xe0]);
    assert_eq!(
        body(&phone.ok("read_file", json!({ "path": "cyrillic", "encoding": "windows-1251" }))),
        ["1\tДа"]
    );
}

#[test]
fn a_cut_read_says_how_to_go_on_and_loses_nothing() {
    let phone = Phone::asking();
    let lines: Vec<_> = (1..=9000)
        .map(|n| if n == 7 { "长".repeat(50_000) } else { format!("line number {n}") })
        .collect();
    phone.put("log", lines.join("\r\n"));
    let (mut arguments, mut read) = (
        json!({ "path": "log", "lineCount": 5000, "maxBytes": 100_000 }),
        vec![String::new(); 9000],
    );
    loop {
        let text = phone.ok("read_file", arguments.clone());
        assert!(text.len() <= MAX_TEXT_BYTES);
        for (number, part) in text.lines().filter_map(|line| line.split_once('\t')) {
            read[number.parse::<usize>().unwrap() - 1] += part;
        }
        let Some((_, advice)) = text.split_once("[For more, set ") else { break };
        arguments["startColumn"] = json!(1);
        for (key, value) in advice
            .trim_end_matches(']')
            .split(" and ")
            .filter_map(|setting| setting.split_once('='))
        {
            arguments[key] = value.into();
        }
    }
    assert!(read == lines);
    assert!(
        phone
            .ok("read_file", json!({ "path": "log", "startLine": 9001 }))
            .ends_with("[The file has 9000 lines]")
    );
}

#[test]
fn what_is_not_a_text_file_gets_a_plain_refusal() {
    let phone = Phone::asking();
    phone.put("binary", noise(4000));
    rustix::fs::mkfifoat(rustix::fs::CWD, phone.path("pipe"), rustix::fs::Mode::RWXU).unwrap();
    std::os::unix::fs::symlink("loop", phone.path("loop")).unwrap();
    let long = "n".repeat(300);
    for (path, code) in [
        ("binary", "WRONG_FORMAT"),
        ("pipe", "FILE_FAILED"),
        ("absent", "NOT_FOUND"),
        (".", "INVALID_ARGUMENTS"),
        ("binary/below", "INVALID_ARGUMENTS"),
        ("loop", "INVALID_ARGUMENTS"),
        ("a\0b", "INVALID_ARGUMENTS"),
        (&long, "INVALID_ARGUMENTS"),
    ] {
        assert_eq!(phone.call("read_file", json!({ "path": path })).code(), code, "{path}");
    }
    assert!(phone.ok("search_files", json!({ "content": "." })).starts_with("No match"));
}

#[test]
fn listings_sort_page_and_keep_a_name_on_its_line() {
    let phone = Phone::asking();
    for (path, content) in [("B.txt", "abc"), ("a\nforged", "a"), ("z/deep/x", ""), (".hidden", "")]
    {
        phone.put(path, content);
    }
    let names = |arguments| -> Vec<String> {
        let text = phone.ok("list_dir", arguments);
        body(&text).iter().map(|row| row.split('\t').next().unwrap().to_owned()).collect()
    };
    assert_eq!(names(json!({})), ["z/", "a\\nforged", "B.txt"]);
    assert_eq!(names(json!({ "sort": "size", "limit": 1 })), ["B.txt", "[For more, set offset=1]"]);
    assert_eq!(
        names(json!({ "path": "~", "showHidden": true, "offset": 1 })),
        [".hidden", "a\\nforged", "B.txt"]
    );
    assert_eq!(
        body(&phone.ok("directory_tree", json!({ "depth": 2 }))),
        ["  B.txt", "  a\\nforged", "  z/", "    deep/ …"]
    );
    assert!(phone.ok("file_info", json!({ "path": "B.txt" })).contains("type: file\nbytes: 3 "));
    assert!(phone.ok("storage_info", json!({})).contains(" free of "));
    for (algorithm, start) in [
        ("md5", "md5 900150983cd24fb0"),
        ("sha1", "sha1 a9993e364706816a"),
        ("sha256", "sha256 ba7816bf8f01cfea"),
    ] {
        assert!(
            phone
                .ok("file_hash", json!({ "path": "B.txt", "algorithm": algorithm }))
                .starts_with(start)
        );
    }
}

#[test]
fn a_search_gives_its_first_hits_in_order_and_says_what_it_left() {
    let phone = Phone::asking();
    (0..300).for_each(|n| phone.put(&format!("many/{n:03}.txt"), "hay\nneedle\n"));
    phone.put("wide.js", format!("{}pin{}", "x".repeat(2000), "y".repeat(2000)));
    let found = phone.ok("search_files", json!({ "content": "needle", "maxResults": 70 }));
    let expected = (0..70).map(|n| format!("{}/{n:03}.txt:2: needle", phone.absolute("many")));
    assert_eq!(body(&found)[..70], expected.collect::<Vec<_>>());
    assert!(found.ends_with("narrow the search]"));

    let search = |arguments| phone.ok("search_files", arguments);
    assert!(search(json!({ "content": "pin" })).contains("xxpinyy"));
    assert!(
        search(json!({ "content": "pin", "maxFileSize": 1024 }))
            .contains("1 files over maxFileSize")
    );
    assert!(search(json!({ "name": "*.txt", "maxDepth": 1 })).contains("1 folders at maxDepth"));
    assert!(search(json!({ "content": "NEEDLE", "caseSensitive": true })).starts_with("No match"));
    assert_eq!(body(&search(json!({ "name": "29?.TXT" }))).len(), 10);
    assert_eq!(body(&search(json!({ "name": "re:^00[12]" }))).len(), 2);
    assert!(search(json!({ "name": "*.j" })).starts_with("No match"));
    for bad in [json!({}), json!({ "content": "(" }), json!({ "name": "re:(" })] {
        assert_eq!(phone.call("search_files", bad).code(), "INVALID_ARGUMENTS");
    }
}

#[test]
fn a_large_photo_comes_upright_and_scaled_and_a_small_one_untouched() {
    let phone = Phone::asking();
    let pixels =
        RgbImage::from_fn(2000, 200, |x, _| Rgb(if x < 1000 { [255, 0, 0] } else { [0, 0, 255] }));
    let mut photo = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut photo);
    let turn_right = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    encoder.set_exif_metadata(turn_right.into()).unwrap();
    pixels.write_with_encoder(encoder).unwrap();
    phone.put("photo.jpg", photo);
    let reply = phone.call("read_image", json!({ "path": "photo.jpg" })).ok();
    assert!(reply.text().ends_with("(200x2000, shown at 157x1568)"), "{}", reply.text());
    let shown = image::load_from_memory(&reply.image().unwrap()).unwrap().to_rgb8();
    assert!(shown.get_pixel(70, 10)[0] > 200 && shown.get_pixel(70, 1550)[2] > 200);

    let mut icon = Cursor::new(Vec::new());
    RgbImage::from_raw(64, 64, noise(64 * 64 * 3))
        .unwrap()
        .write_to(&mut icon, image::ImageFormat::Png)
        .unwrap();
    phone.put("icon", icon.get_ref());
    let view = |arguments| phone.call("read_image", arguments).ok().image().unwrap();
    assert_eq!(view(json!({ "path": "icon" })), icon.into_inner());
    assert!(view(json!({ "path": "icon", "maxBytes": 1024 })).len() <= 1024);
    phone.put("fake.png", "text");
    assert_eq!(phone.call("read_image", json!({ "path": "fake.png" })).code(), "WRONG_FORMAT");
}

#[test]
fn a_search_takes_globs_sizes_and_dates_and_counts_what_it_skipped() {
    let phone = Phone::asking();
    let names = [
        "Download/a1.jpg",
        "Download/deep/b.png",
        "ax.jpg",
        "照片.gif",
        "[2023] trip.txt",
        ".hidden.jpg",
    ];
    for (index, name) in names.into_iter().enumerate() {
        phone.put(name, "\0".repeat(100 * (index + 1)));
        phone.date(name, 19_723 + index as u64 * 31);
    }
    for (filters, expected) in [
        (json!({ "name": "*.{jpg,png}" }), &names[..3]),
        (json!({ "name": "a[0-9].jpg" }), &names[..1]),
        (json!({ "name": "Download/*.jpg" }), &names[..1]),
        (json!({ "name": "download/**/*.{jpg,png}" }), &names[..2]),
        (json!({ "name": "[照相]?.gif" }), &names[3..4]),
        (json!({ "name": "[2023] trip" }), &names[4..5]),
        (json!({ "minSize": 200, "maxSize": 300 }), &names[1..3]),
        (
            json!({ "modifiedAfter": "2024-01-20", "modifiedBefore": "2024-02-20T08:00" }),
            &names[1..2],
        ),
    ] {
        let found = phone.ok("search_files", filters.clone());
        let paths = body(&found).into_iter().filter(|row| row.starts_with('/'));
        let paths: Vec<_> = paths.map(|row| row.split('\t').next().unwrap()).collect();
        assert_eq!(
            paths,
            expected.iter().map(|name| phone.absolute(name)).collect::<Vec<_>>(),
            "{filters}"
        );
    }
    let found = phone.ok("search_files", json!({ "content": "x" }));
    assert!(found.contains("[5 binary files") && found.contains("[1 hidden entries"), "{found}");
    assert!(
        phone
            .call("search_files", json!({ "modifiedAfter": "last week" }))
            .text()
            .contains("2024-05-31")
    );
}

#[test]
fn disk_usage_names_the_largest_and_counts_nothing_protected() {
    let phone = Phone::asking();
    for (path, bytes) in
        [("a/b/film", 5000), ("a/song", 2000), ("c/.cache", 3000), ("bank/x", 9000)]
    {
        phone.put(path, noise(bytes));
    }
    phone.deny("bank");
    let usage = phone.ok("disk_usage", json!({ "limit": 2 }));
    assert!(usage.lines().next().unwrap().ends_with(": 10.0 kB in 3 files"), "{usage}");
    let expected = [
        "Largest folders:",
        "7.0 kB\ta/\t2 files",
        "5.0 kB\ta/b/\t1 file",
        "Largest files:",
        "5.0 kB\ta/b/film",
        "3.0 kB\tc/.cache",
        "[1 left out: protected, or not readable]",
    ];
    assert_eq!(body(&usage), expected);
}

#[test]
fn the_pages_of_a_listing_hold_every_entry_once() {
    let phone = Phone::asking();
    let names: Vec<_> = (0..700).map(|n| format!("{n:03}{}", "x".repeat(100))).collect();
    names.iter().for_each(|name| phone.put(name, ""));
    for limit in [90, 5000] {
        let mut listed = Vec::new();
        while listed.len() < names.len() {
            let page = phone.ok("list_dir", json!({ "limit": limit, "offset": listed.len() }));
            listed.extend(page.lines().filter_map(|row| Some(row.split_once('\t')?.0.to_owned())));
            assert!(
                listed.len() == names.len() || page.ends_with(&format!("offset={}]", listed.len()))
            );
        }
        assert_eq!(listed, names);
    }
}
