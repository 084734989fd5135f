//! A PDF's text, with no value cut in two where that can be helped.

use std::sync::LazyLock;

use pdf_inspector::{MarkdownOptions, PageMarkdown, PdfError, PdfOptions};
use regex::{Captures, Regex};

use super::markdown;

/// `None` if no page can be read. One scanned page does not cost the others.
pub(super) fn to_text(bytes: &[u8]) -> Result<Option<String>, PdfError> {
    let pages = pdf_inspector::extract_pages_markdown_mem(bytes, None)?.pages;
    // A font with no table of its letters gives a cipher, which a model could read and the vault not.
    if pages.iter().all(|page| page.needs_ocr) {
        return Ok(None);
    }
    let is_tagged = !pdf_inspector::extract_structure_elements_mem(bytes, None)?.is_empty();
    let mut texts = Vec::new();
    for run in pages.chunk_by(|one, next| !one.needs_ocr && !next.needs_ocr) {
        if run[0].needs_ocr {
            texts.push(format!(
                "(Page {} has no text that can be read.)",
                run[0].page + 1
            ));
        } else if is_tagged && let Some(whole) = by_tags(bytes, run)? {
            texts.push(plain(&whole));
        } else {
            texts.extend(run.iter().map(|page| plain(&page.markdown)));
        }
    }
    Ok(Some(texts.join("\n\n")))
}

/// Its tags say which lines are one cell. By position alone, cells that wrap are shuffled together.
fn by_tags(bytes: &[u8], pages: &[PageMarkdown]) -> Result<Option<String>, PdfError> {
    let all_of_it = MarkdownOptions {
        strip_headers_footers: false,
        ..MarkdownOptions::default()
    };
    let options = (PdfOptions::new().markdown(all_of_it)).pages(pages.iter().map(|it| it.page + 1));
    Ok(pdf_inspector::process_pdf_mem_with_options(bytes, options)?.markdown)
}

/// A narrow cell breaks an email address over lines, and a piece of one would not be masked.
fn plain(markdown: &str) -> String {
    #[expect(clippy::expect_used, reason = "a literal, which the tests compile")]
    static BROKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?x) (?: (?<user> \ [a-z0-9._+-]{10,} ) \ (?<rest> [a-z0-9._+-]* ) )?
              (?<domain> @ (?: \S* \ [a-z0-9-]* \. [a-z0-9.-]* | [a-z0-9-]+ \. \ [a-z]+ | \S* ) (?: \ [a-z]{1,2} )? ) \ \|",
        )
        .expect("a valid pattern")
    });
    let joined = |found: &Captures| {
        let domain = found["domain"].replace(' ', "");
        let Some((user, rest)) = found.name("user").zip(found.name("rest")) else {
            return format!("{domain} |");
        };
        // Only a word that fills its line is broken, so the next line is hardly longer.
        let next = rest.len() + found["domain"].find(' ').unwrap_or(domain.len());
        let gap = if next <= user.len() + 1 { "" } else { " " };
        format!("{}{gap}{}{domain} |", user.as_str(), rest.as_str())
    };
    BROKEN
        .replace_all(&markdown::to_plain(markdown), joined)
        .into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_email_address_in_a_narrow_cell_is_joined() {
        for (cell, joined) in [
            (
                "christine.harr is@example.co m",
                "christine.harris@example.com",
            ),
            ("victoria.wong @example.com", "victoria.wong@example.com"),
            ("jo.hess@e xample.com", "jo.hess@example.com"),
            ("jo@example. com", "jo@example.com"),
            (
                "accountant jo.hess@example.com",
                "accountant jo.hess@example.com",
            ),
            ("jo@example.com today", "jo@example.com today"),
        ] {
            let table = super::plain(&format!("|{cell}|{cell}|\n|-|-|\n"));
            assert_eq!(table, format!("| {joined} | {joined} |"));
        }
    }
}
