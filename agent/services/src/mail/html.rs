//! The text of a mail in HTML. A table of data comes as rows, so that its headers label its cells.

use html2text::{Element, Handle, RcDom};

use crate::error::{Attempt, Result, failed};
use crate::text::one_line;

/// Wrapping would split addresses and numbers over lines.
const NO_WRAPPING: usize = 100_000;
/// Parsing takes the square of the depth, and a stranger chooses that.
const MOST_TAGS: usize = 30_000;
/// A cell of more lines is a column of the page's layout.
const TALLEST_CELL: usize = 8;
const WIDEST_SPAN: usize = 30;
/// The renderer puts each cell on lines of its own. These letters of private use show it where.
const ROW: char = '\u{f8f0}';
const CELL: char = '\u{f8f1}';
const END: char = '\u{f8f2}';
const READ: &str = "read the HTML";

pub(super) fn to_text(html: &str) -> Result<String> {
    if html.matches('<').count() > MOST_TAGS {
        return Err(failed(format!("the HTML has over {MOST_TAGS} tags")));
    }
    let config = html2text::config::plain_no_decorate()
        .raw_mode(true)
        .link_footnotes(true)
        .allow_width_overflow();
    let page = config
        .parse_html(html.replace([ROW, CELL, END], "").as_bytes())
        .could_not(READ)?;
    let marks = format!("<p>{ROW}<p>{CELL}<p>{END}");
    let marks = config.parse_html(marks.as_bytes()).could_not(READ)?;
    let marks = Marks::of(&marks).ok_or_else(|| failed(format!("could not {READ}")))?;
    let is_innermost = |table: &Handle| all(table, &["table"]).next().is_none();
    for table in all(&page.document, &["table"]).filter(is_innermost) {
        let cells = |row| Vec::from_iter(all(&row, &["td", "th"]));
        let rows = Vec::from_iter(all(&table, &["tr"]).map(cells));
        if rows.iter().filter(|it| it.len() > 1).count() > 1 {
            marks.put_in(&rows);
        }
    }
    let tree = config.dom_to_render_tree(&page).could_not(READ)?;
    Ok(with_rows(
        &config.render_to_string(tree, NO_WRAPPING).could_not(READ)?,
    ))
}

/// The elements of these names under a node, in order.
fn all(node: &Handle, names: &'static [&'static str]) -> impl Iterator<Item = Handle> + use<> {
    let children = |node: &Handle| Vec::from_iter(node.children.borrow().iter().rev().cloned());
    let mut rest = children(node);
    let nodes = std::iter::from_fn(move || rest.pop().inspect(|node| rest.extend(children(node))));
    nodes.filter(|node| matches!(&node.data, Element { name, .. } if names.contains(&&*name.local)))
}

/// A text node for each mark.
struct Marks {
    row: Handle,
    cell: Handle,
    end: Handle,
}

impl Marks {
    fn of(page: &RcDom) -> Option<Self> {
        let paragraphs = Vec::from_iter(all(&page.document, &["p"]));
        let text = |at: usize| paragraphs.get(at)?.children.borrow().first().cloned();
        Some(Self {
            row: text(0)?,
            cell: text(1)?,
            end: text(2)?,
        })
    }

    fn put_in(&self, rows: &[Vec<Handle>]) {
        // For each column, the rows that a cell above still takes up.
        let mut taken = Vec::<usize>::new();
        for row in rows {
            let mut column = 0;
            for (at, cell) in row.iter().enumerate() {
                let skipped = taken.iter().skip(column).take_while(|it| **it > 0).count();
                let (first, width) = (column + skipped, span(cell, "colspan"));
                column = first + width;
                taken.resize(taken.len().max(column), 0);
                taken[first..column].fill(span(cell, "rowspan"));
                let mut children = cell.children.borrow_mut();
                let row_mark = (at == 0).then(|| self.row.clone());
                children.splice(
                    ..0,
                    row_mark
                        .into_iter()
                        .chain(vec![self.cell.clone(); skipped + 1]),
                );
                children.extend(vec![self.cell.clone(); width - 1]);
                children.extend((at + 1 == row.len()).then(|| self.end.clone()));
            }
            taken.iter_mut().for_each(|it| *it = it.saturating_sub(1));
        }
    }
}

fn span(cell: &Handle, attribute: &str) -> usize {
    let Element { attrs, .. } = &cell.data else {
        return 1;
    };
    let attrs = attrs.borrow();
    let given = attrs.iter().find(|it| &*it.name.local == attribute);
    given
        .and_then(|it| it.value.trim().parse().ok())
        .unwrap_or(1)
        .clamp(1, WIDEST_SPAN)
}

fn with_rows(marked: &str) -> String {
    let mut stretches = marked.split(ROW);
    let mut text = stretches.next().unwrap_or_default().to_owned();
    for stretch in stretches {
        let (row, after) = stretch.split_once(END).unwrap_or((stretch, ""));
        let lines = |cell: &str| {
            // In a quotation, every line has its margin.
            let lines = cell
                .lines()
                .map(|it| one_line(it.trim_start_matches(['>', ' '])));
            Vec::from_iter(lines.filter(|it| !it.is_empty()))
        };
        let cells = Vec::from_iter(row.split(CELL).skip(1).map(lines));
        if cells.iter().any(|it| it.len() > TALLEST_CELL) {
            text += &row.replace(CELL, "");
        } else if cells.iter().any(|it| !it.is_empty()) {
            let cells = cells.iter().map(|it| it.join(", ").replace('|', "¦"));
            text += &format!("| {} |", Vec::from_iter(cells).join(" | "));
        } else {
            text.truncate(text.trim_end_matches(['>', ' ', '\n']).len());
        }
        text += &after.replace([CELL, END], "");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::to_text;

    #[test]
    fn a_table_of_data_comes_as_rows_with_each_cell_in_its_column() {
        let table = "<table><tr><th>Team<th>Born<th>Address\
            <tr><td rowspan=2>Red<td><p>1980-02-03</p><td>7 Mill Lane<br>Ludlow<tr><td><td>a|b\
            <tr><td>&nbsp;<td><td><tr><td colspan=2>All<td><b>2</b></table>";
        let rows = "| Team | Born | Address |\n| Red | 1980-02-03 | 7 Mill Lane, Ludlow |\n\
            |  |  | a¦b |\n| All |  | 2 |\n";
        assert_eq!(to_text(table).unwrap(), rows);
        let laid_out = to_text(&format!(
            "<table><tr><td>Logo<td>{table}<tr><td>End<td></table>"
        ))
        .unwrap();
        assert!(laid_out.contains(&format!("Logo\n{rows}End")), "{laid_out}");
        let quoted = to_text(&format!("<blockquote>{table}</blockquote>")).unwrap();
        assert_eq!(quoted.replace("> ", ""), rows);
    }

    #[test]
    fn columns_of_a_layout_keep_their_lines() {
        let column = "Line<br>".repeat(9);
        let text = to_text(&format!(
            "<table><tr><td>A<td>B<tr><td>{column}<td>C</table>"
        ))
        .unwrap();
        assert!(text.contains(&"Line\n".repeat(9)), "{text}");
    }
}
