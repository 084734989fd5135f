//! Tables that no one mark parts: typeset, in a wiki, copied a cell to a line, or lined up by single spaces.

use crate::check;

const HEADERS: [&str; 5] = ["Status", "Patient", "Note", "Date of birth", "Member ID"];
const ROWS: [[&str; 5]; 3] = [
    [
        "Open",
        "«PERSON Summer Pond»",
        "renewal",
        "«DOB 1981-07-04»",
        "«ID 77123»",
    ],
    [
        "Paid",
        "«PERSON Early Bridge»",
        "",
        "«DOB 12/11/1979»",
        "«ID 55120»",
    ],
    [
        "Open",
        "«PERSON Chase Strong»",
        "by post",
        "«DOB 3 May 2004»",
        "«ID 60418»",
    ],
];

/// What stands before a row, between its cells and after it.
type Marks<'a> = [&'a str; 3];

fn table(headers: Marks, between: &str, rows: Marks, order: &[usize]) -> String {
    let line =
        |[start, mark, end]: Marks, cells: [&str; 5]| format!("{start}{}{end}\n", cells.join(mark));
    let rows = String::from_iter(order.iter().map(|it| line(rows, ROWS[*it])));
    format!("{}{between}{rows}", line(headers, HEADERS))
}

#[test]
fn headers_label_their_columns_whatever_parts_the_cells() {
    let alike = |marks| (marks, "", marks);
    for (headers, between, rows) in [
        (["", " & ", r" \\"], "\\hline\n", ["", " & ", r" \\"]),
        (["! ", " !! ", ""], "", ["|-\n| ", " || ", ""]),
        (
            ["! ", "\n! ", ""],
            "",
            ["|-\n| align=\"left\"| ", "\n| ", ""],
        ),
        (["||", "||", "||"], "", ["|", "|", "|"]),
        (["^ ", " ^ ", " ^"], "", ["| ", " | ", " |"]),
        alike(["* - ", "\n  - ", ""]),
        alike(["[", "], [", "],"]),
        alike(["\"", "\" \"", "\""]),
        alike(["<row><entry>", "</entry><entry>", "</entry></row>"]),
        alike(["", "\n", ""]),
        (
            ["", "\n", ""],
            "text\ntext\ntext\nday\ncount\n",
            ["", "\n", ""],
        ),
    ] {
        for order in [
            &[0][..],
            &[0, 1, 2],
            &[1, 0, 2],
            &[2, 0, 1],
            &[1, 1, 0, 2, 0, 2, 0],
        ] {
            let table = table(headers, between, rows, order);
            check(&[&table, &table.replace('\n', "\r\n")]);
        }
    }
}

#[test]
fn a_table_goes_on_after_a_row_with_nothing_in_it() {
    let lines = ["", "\n", ""];
    let last = ROWS[2].join("\n");
    let top = table(lines, "", lines, &[0, 1]);
    check(&[&format!("{top}Void\nPage 1 of 2\n{last}\n")]);
}

#[test]
fn an_empty_cell_moves_no_number_to_the_next_column() {
    let rows = [
        "Employee\nStart\nEmployee ID\nPhone",
        "«PERSON Summer Pond»\nSpring\n«ID 415480»\n«PHONE 06529 766213»",
        "«PERSON Early Bridge»\n«ID 996808»\n«PHONE 01309 734581»",
    ];
    check(&[&rows.join("\n")]);
}

#[test]
fn a_name_that_slides_under_a_town_is_still_masked() {
    let rows = [
        "City\nSeen by\nMember ID\nPlan",
        "Leeds\n«PERSON Maria»\n«ID 77123»\nGold",
        "«PERSON Priya»\n«ID 55120»\nFree",
    ];
    check(&[
        &rows.join("\n"),
        "Plan\nCity\nPostcode\nGold\n«ADDRESS Uppsala»\n«ADDRESS 75310»",
    ]);
}

#[test]
fn a_surname_that_is_spelt_as_a_label_heads_nothing() {
    check(&[
        "Plan\nSurname\nDOB\nGold\n«PERSON Street»\n«DOB 1981-07-04»\nFree\n«PERSON Pond»\n«DOB 1979-11-12»",
    ]);
}

#[test]
fn a_ruler_shows_columns_that_one_space_parts() {
    let rows = "Name         Date of birth Plan Member ID\n{}\n\
                «PERSON Summer Pond»  «DOB 1981-07-04»    Gold «ID 77123»\n\
                «PERSON Early Bridge» «DOB 1979-11-12»    Free «ID 55120»\n";
    let ruler = "============ ============= ==== =========";
    check(&[
        &rows.replace("{}", "----         ------------- ---- ---------"),
        &format!("{ruler}\n{}{ruler}\n", rows.replace("{}", ruler)),
    ]);
}

#[test]
fn words_over_two_cells_are_two_headers() {
    check(&[
        "  first_name last_name member_id\n0     «PERSON Summer»      «PERSON Pond»     «ID 77123»\n1      «PERSON Early»    «PERSON Bridge»     «ID 55120»",
        "first_name last_name plan\n«PERSON Summer»     «PERSON Pond»      Gold",
        "Plan   Member number\nGold          «ID 209601»",
    ]);
}

#[test]
fn a_header_may_wrap() {
    check(&[
        "First                  Account\nname      Sort code    number\n«PERSON Summer»    «ID 36-12-95»     «ID 616268»",
        "                    Student\nPlan   Born         number\nGold   «DOB 03.09.1983»   «ID 44485»",
        "Born\nStudent\nnumber\nSort code\nPlan\n«DOB 03.09.1983»\n«ID 44485»\n«ID 36-12-95»\nGold\n«DOB 02.11.2010»\n«ID 96893»\n«ID 64-27-49»\nFree",
        "Surname   Phone\n«PERSON Pond»      -\n«PERSON Bridge»    (none)",
        "Surname   Line\n«PERSON Pond»      Mobile\n«PERSON Bridge»    Home",
    ]);
}

#[test]
fn numbered_rows_keep_their_columns() {
    check(&[
        "id\tlast_name\tstatus\n1\t«PERSON Pond»\tactive\n2\t«PERSON Bridge»\tactive",
        "id|last_name|status\n1|«PERSON Pond»|active\n2|«PERSON Bridge»|active",
    ]);
}

#[test]
fn a_name_beside_a_birthday_is_a_persons() {
    check(&[
        "Plan,Name,DOB\nGold,«PERSON Blossom»,«DOB 2019-11-12»",
        r#"{"name": "«PERSON Strong River»", "date_of_birth": "«DOB 1979-11-12»"}"#,
        "Type,Name,Built\nYacht,Blossom,2019-11-12",
    ]);
}

#[test]
fn labels_in_a_list_head_no_table() {
    check(&[
        "First name\nLast name\nPhone\nSave\nCancel\nVersion 12",
        "Name\nAccount\nBalance\nPetty Cash\n12\n10000.00",
        "__author__ = \"The Team\"\n__license__ = \"MIT\"\nUpper Range\nx1000-1FFF",
    ]);
}

#[test]
fn a_quote_that_opens_in_the_headers_may_close_below() {
    check(&["Size    \"Last\nseen\"    Count\n12      today    4"]);
}
