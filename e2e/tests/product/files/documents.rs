//! `read_file` on PDF and Office documents, sound and damaged.

use serde_json::json;

use super::fixture::{Phone, zip_of};

/// A PDF with one page for each stream of content. Each page can draw the form `/F`.
fn pdf(pages: &[&str], form: &str) -> Vec<u8> {
    let resources = "/Resources<</XObject<</F 4 0 R>>/Font<</T 3 0 R/C<</Type/Font/Subtype/Type0\
                     /BaseFont/STSong-Light/Encoding/UniGB-UCS2-H>>>>>>";
    let stream = |entries: &str, content: &str| {
        format!("<<{entries}/Length {}>>\nstream\n{content}\nendstream", content.len())
    };
    let kids: String = (0..pages.len()).map(|index| format!("{} 0 R ", 5 + 2 * index)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Count {}/Kids[{kids}]>>", pages.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".into(),
        stream(&format!("/Subtype/Form{resources}"), form),
    ];
    for content in pages {
        let contents = objects.len() + 2;
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{resources}/Contents {contents} 0 R>>"
        ));
        objects.push(stream("", content));
    }
    let size = objects.len() + 1;
    let (mut file, mut table) =
        ("%PDF-1.4\n".to_owned(), format!("xref\n0 {size}\n0000000000 65535 f \n"));
    for (index, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{} 0 obj\n{object}\nendobj\n", index + 1);
    }
    format!("{file}{table}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", file.len())
        .into()
}

fn relationships(targets: &[(&str, &str)]) -> String {
    let row = |(kind, target): &(&str, &str)| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationship Id="{target}" Type="{kind}" Target="{target}"/>"#)
    };
    format!("<Relationships>{}</Relationships>", targets.iter().map(row).collect::<String>())
}

#[track_caller]
fn lines(phone: &Phone, document: Vec<u8>) -> Vec<String> {
    phone.put("document", document);
    let text = phone.ok("read_file", json!({ "path": "document", "numbered": false }));
    text.lines().skip(1).map(str::to_owned).collect()
}

#[test]
fn documents_come_as_their_text_in_pages() {
    let phone = Phone::asking();
    let pages = ["BT /T 12 Tf 50 700 Td (Invoice 42) Tj ET", "BT /T 12 Tf 50 700 Td (Total) Tj ET"];
    assert_eq!(
        lines(&phone, pdf(&pages, "")),
        ["[Page 1 of 2]", "Invoice 42", "[Page 2 of 2]", "Total"]
    );
    let page = phone.ok("read_file", json!({ "path": "document", "startLine": 2, "lineCount": 1 }));
    assert!(page.ends_with("\n2\tInvoice 42\n[For more, set startLine=3]"), "{page}");

    let chinese = pdf(&["BT /C 12 Tf <75352f26> Tj ET"], "");
    assert_eq!(lines(&phone, chinese), ["[Page 1 of 1]", "电子"]);

    let cell = |text| format!("<w:tc><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>");
    let word = format!(
        "<w:document><w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>合同 &amp;</w:t></w:r>\
         <w:del><w:delText>gone</w:delText></w:del><w:r><w:t> 附件</w:t></w:r></w:p><w:tbl><w:tr>{}{}</w:tr></w:tbl></w:document>",
        cell("甲"),
        cell("乙")
    );
    assert_eq!(lines(&phone, zip_of(&[("word/document.xml", &word)])), ["合同 & 附件", "甲\t乙"]);

    let slides = zip_of(&[
        (
            "ppt/presentation.xml",
            r#"<p:p><p:sldId id="1" r:id="slides/2.xml"/><p:sldId id="2" r:id="slides/1.xml"/></p:p>"#,
        ),
        (
            "ppt/_rels/presentation.xml.rels",
            &relationships(&[("slide", "slides/1.xml"), ("slide", "slides/2.xml")]),
        ),
        ("ppt/slides/1.xml", "<a:p><a:t>End</a:t></a:p>"),
        ("ppt/slides/2.xml", "<a:p><a:t>Start</a:t></a:p>"),
    ]);
    assert_eq!(lines(&phone, slides), ["[Slide 1 of 2]", "Start", "[Slide 2 of 2]", "End"]);

    let row = r#"<c r="A1" t="inlineStr"><is><t>房租</t></is></c><c r="B1"><v>12.5</v></c><c r="C1" s="1"><v>45292</v></c>"#;
    let sheets = zip_of(&[
        ("_rels/.rels", &relationships(&[("officeDocument", "xl/workbook.xml")])),
        (
            "xl/workbook.xml",
            r#"<workbook><sheets><sheet name="账" sheetId="1" r:id="worksheets/1.xml"/></sheets></workbook>"#,
        ),
        ("xl/_rels/workbook.xml.rels", &relationships(&[("worksheet", "worksheets/1.xml")])),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#,
        ),
        (
            "xl/worksheets/1.xml",
            &format!(r#"<worksheet><sheetData><row r="1">{row}</row></sheetData></worksheet>"#),
        ),
    ]);
    assert_eq!(lines(&phone, sheets)[1..], ["房租\t12.5\t2024-01-01"]);
}

#[test]
fn a_damaged_or_endless_document_gets_a_refusal_and_the_daemon_lives() {
    let phone = Phone::asking();
    for (document, cause) in [
        (b"%PDF-1.7 and nothing more".to_vec(), "damaged"),
        (pdf(&[""], ""), "scan"),
        (pdf(&["BT /Absent 1 Tf (x) Tj ET"], ""), "damaged"),
        (pdf(&["/F Do"], "/F Do"), "damaged"),
        (zip_of(&[("word/document.xml", "<a></b>")]), "damaged"),
        (b"PK\x03\x04 cut off".to_vec(), "damaged"),
    ] {
        phone.put("document", document);
        let reply = phone.call("read_file", json!({ "path": "document" }));
        assert!(reply.code() == "WRONG_FORMAT" && reply.text().contains(cause), "{}", reply.text());
    }
}
