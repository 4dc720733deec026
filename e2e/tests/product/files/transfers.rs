//! `/upload` and `/download`.

use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::TcpStream;

use huahua_e2e::harness::wait_until;
use reqwest::Method;
use reqwest::blocking::Body;
use serde_json::json;

use super::fixture::{Phone, drafts, noise, unzip, zip_of};

/// Sends the start of an upload, and no more.
pub(super) fn begin_upload(phone: &Phone, query: &str) -> TcpStream {
    let mut socket = TcpStream::connect(("127.0.0.1", phone.daemon.port())).unwrap();
    let token = &phone.agent.token;
    let head = format!(
        "PUT /upload?{query}&token={token} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
    );
    write!(socket, "{head}Content-Length: 900000\r\n\r\nthe start").unwrap();
    socket
}

pub(super) fn wait_for_drafts(phone: &Phone, count: usize) {
    wait_until("the drafts", || drafts(&phone.daemon.root()).len() == count);
}

#[test]
fn a_file_goes_up_and_comes_back_over_http_and_tls() {
    let phone = Phone::allowing();
    let content = noise(3_000_000);
    let (status, receipt) =
        phone.upload("path=新/&name=a%22b.bin", Body::new(Cursor::new(content.clone())));
    assert_eq!((status, &receipt["bytes"]), (200, &json!(3_000_000)));
    let hash = phone.ok("file_hash", json!({ "path": receipt["path"], "algorithm": "md5" }));
    assert!(hash.contains(receipt["md5"].as_str().unwrap()));

    let url = phone.daemon.url().replace("http:", "https:") + "/download";
    let request = phone.http.get(url).header("x-mcp-token", &phone.agent.token);
    let response = request.header("x-file-path", "%E6%96%B0/a\"b.bin").send().unwrap();
    assert_eq!(response.headers()["x-file-md5"], receipt["md5"].as_str().unwrap());
    assert_eq!(
        response.headers()["content-disposition"],
        "attachment; filename=\"a_b.bin\"; filename*=UTF-8''a%22b.bin"
    );
    assert!(response.bytes().unwrap() == content);
    let logged = |name| phone.daemon.owner(&["log", "--name", name])[0]["outcome"] == "ok";
    wait_until("the log", || logged("http_upload") && logged("http_download"));
}

#[test]
fn ranges_and_validators_follow_http() {
    let phone = Phone::asking();
    phone.put("digits", "0123456789");
    let get = |headers: &[(&str, &str)]| {
        let request = phone.request(Method::GET, "/download?path=digits");
        let response = headers
            .iter()
            .fold(request, |request, (name, value)| request.header(*name, *value))
            .send()
            .unwrap();
        format!("{} {}", response.status().as_u16(), response.text().unwrap())
    };
    for (range, answer) in [
        ("bytes=2-4", "206 234"),
        ("bytes=8-", "206 89"),
        ("bytes=-3", "206 789"),
        ("bytes=-99", "206 0123456789"),
        ("bytes=9-18446744073709551615", "206 9"),
        ("bytes=10-", "416 "),
        ("bytes=0-1,4-5", "200 0123456789"),
        ("pages=1", "200 0123456789"),
    ] {
        assert_eq!(get(&[("range", range)]), answer, "{range}");
    }
    let head = phone.request(Method::HEAD, "/download?path=digits").send().unwrap();
    assert_eq!(head.headers()["content-length"], "10");
    let tag = head.headers()["etag"].to_str().unwrap();
    assert_eq!(get(&[("if-none-match", tag)]), "304 ");
    phone.put("digits", "changed");
    assert_eq!(get(&[("range", "bytes=2-"), ("if-range", tag)]), "200 changed");
}

#[test]
fn a_folder_goes_up_and_comes_back_as_a_zip() {
    let phone = Phone::allowing();
    let mut archive = zip_of(&[("a.txt", "1"), ("sub\\名.txt", "2"), ("GBKX", "3")]);
    while let Some(at) = archive.windows(4).position(|window| window == b"GBKX") {
        archive[at..at + 4].copy_from_slice(&encoding_rs::GBK.encode("照片").0);
    }
    assert_eq!(phone.upload("path=site&unzip=1", archive).1["files"], 3);
    assert_eq!(
        unzip(phone.get("/download?path=site&zip=1")),
        ["a.txt=1", "sub/=", "sub/名.txt=2", "照片=3"]
    );
    assert_eq!(phone.get("/download?path=site").status(), 400);

    let mut damaged = zip_of(&[("a.txt", "new"), ("b.txt", "content")]);
    let at = damaged.windows(7).position(|window| window == b"content").unwrap();
    damaged[at] ^= 1;
    for archive in [damaged, b"no zip".into()] {
        assert_eq!(phone.upload("path=site&extract=1", archive).1["code"], "WRONG_FORMAT");
    }
    assert_eq!(phone.text("site/a.txt"), "1");
    assert!(drafts(&phone.path("site")).is_empty());
}

#[test]
fn a_bad_upload_is_refused_and_leaves_the_old_file() {
    let phone = Phone::allowing();
    phone.put("a", "old");
    phone.daemon.owner(&["files", "set", "--max-upload-mb", "1"]);
    assert_eq!(phone.upload("path=a", noise(1_000_001)).0, 413);
    assert_eq!(phone.upload("path=a", Body::new(Cursor::new(noise(1_000_001)))).0, 413);
    assert_eq!(phone.upload("path=a", "").0, 400);
    assert_eq!(phone.upload("path=a&append=maybe", "x").0, 400);
    assert_eq!(phone.upload("path=.&name=../x", "x").0, 400);
    assert_eq!(phone.upload("path=a&overwrite=0", "x").0, 409);
    let expecting_er = "path=a&md5=0&expect_md5=818F9C45CFA30EEFF277EF38BCBE9910";
    assert_eq!(phone.upload(expecting_er, "re").1["code"], "HASH_MISMATCH");
    for query in ["path=a", "path=a&append=1"] {
        wait_for_drafts(&phone, 0);
        let socket = begin_upload(&phone, query);
        wait_for_drafts(&phone, 1);
        drop(socket);
    }
    wait_for_drafts(&phone, 0);
    assert_eq!(phone.upload(&format!("{expecting_er}&append=1"), "er").0, 200);
    assert_eq!(phone.text("a"), "older");
}

#[test]
fn a_sender_that_stands_still_is_cut_off() {
    let phone = Phone::allowing();
    phone.daemon.owner(&["files", "set", "--upload-stall-seconds", "1"]);
    let mut status = [0; 12];
    begin_upload(&phone, "path=a").read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 408");
    wait_for_drafts(&phone, 0);
    assert!(!phone.path("a").exists());
}

#[test]
fn transfers_need_a_token_a_pack_and_the_owners_yes() {
    let mut phone = Phone::asking();
    for route in ["/upload", "/download?path=a", "/web/"] {
        assert_eq!(
            phone.http.get(phone.daemon.url().to_owned() + route).send().unwrap().status(),
            401
        );
    }
    let ((status, _), prompt) = phone.daemon.answering(&["deny"], || phone.upload("path=a", "abc"));
    assert_eq!((status, prompt["summary"].as_str().unwrap()), (403, "Upload 3 B to a"));
    assert_eq!(phone.daemon.answering(&["approve"], || phone.upload("path=a", "abc")).0.0, 200);

    phone.agent = phone.daemon.client("reader", "file.read");
    assert_eq!(phone.upload("path=a", "x").1["code"], "PACK_NOT_GRANTED");
    assert_eq!(phone.get("/download/?path=a").text().unwrap(), "abc");
    phone.daemon.owner(&["policy", "tool", "http_download", "deny"]);
    assert_eq!([phone.get("/download?path=a").status(), phone.get("/web/a").status()], [403, 403]);
}

#[test]
fn revoking_a_client_ends_its_upload() {
    let phone = Phone::allowing();
    let mut socket = begin_upload(&phone, "path=a");
    wait_for_drafts(&phone, 1);
    phone.daemon.owner(&["clients", "revoke", &phone.agent.id]);
    let mut status = [0; 12];
    socket.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 401");
    wait_for_drafts(&phone, 0);
}

/// Reads one response that has a `Content-Length`, and returns its status line and its body.
fn read_response(socket: &mut impl BufRead) -> (String, Vec<u8>) {
    let head: Vec<_> =
        socket.lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    socket.read_exact(&mut body).unwrap();
    (head[0].clone(), body)
}

fn request_download(phone: &Phone, socket: &mut TcpStream, path: &str, headers: &str) {
    let token = &phone.agent.token;
    let line = format!("GET /download?path={path}&token={token} HTTP/1.1");
    write!(socket, "{line}\r\nHost: localhost\r\n{headers}\r\n").unwrap();
}

#[test]
fn large_and_small_downloads_follow_each_other_on_one_plain_connection() {
    let (phone, content) = (Phone::allowing(), noise(9_000_001));
    phone.put("large", &content);
    phone.put("small", "a few words");
    let mut socket = TcpStream::connect(("127.0.0.1", phone.daemon.port())).unwrap();
    let part = "Range: bytes=7-2000006\r\n";
    for (path, headers) in [("small", ""), ("large", ""), ("large", part), ("small", "")] {
        request_download(&phone, &mut socket, path, headers);
    }
    let mut socket = BufReader::new(socket);
    for expected in [b"a few words", &content[..], &content[7..2_000_007], b"a few words"] {
        let (status, body) = read_response(&mut socket);
        assert!(body == expected, "{status}: {} bytes for {}", body.len(), expected.len());
    }
}

#[test]
fn a_download_breaks_off_when_its_file_shrinks_or_its_client_is_revoked() {
    const BYTES: u64 = 400_000_000;
    let phone = Phone::allowing();
    let file = std::fs::File::create(phone.path("large")).unwrap();
    let shrink = || file.set_len(1).unwrap();
    let revoke = || drop(phone.daemon.owner(&["clients", "revoke", &phone.agent.id]));
    for interrupt in [&shrink as &dyn Fn(), &revoke] {
        file.set_len(BYTES).unwrap();
        let mut socket = TcpStream::connect(("127.0.0.1", phone.daemon.port())).unwrap();
        request_download(&phone, &mut socket, "large", "");
        socket.read_exact(&mut [0; 4096]).unwrap();
        interrupt();
        assert!(std::io::copy(&mut socket, &mut std::io::sink()).unwrap() < BYTES / 2);
    }
    let log = || phone.daemon.owner(&["log", "--name", "http_download"]);
    wait_until("both entries", || log().as_array().unwrap().len() == 2);
    assert!(log().as_array().unwrap().iter().all(|entry| entry["outcome"] != "ok"));
}
