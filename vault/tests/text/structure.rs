//! Values that their place gives away, with no model.

use serde_json::json;

use crate::{check, mail, vault};

#[test]
fn a_header_labels_its_column_however_the_table_is_saved() {
    let table = "first,last,dob,city,cvv\n«PERSON Ilo»,«PERSON Marsh»,«DOB 1979-11-02»,Cork,«SECRET 318»\n«PERSON Sunny»,,«DOB 1990-01-30»,Bath,\n";
    for separator in [",", ";", "\t", " | "] {
        let table = table.replace(',', separator);
        check(&[
            &table,
            &table.replace('\n', "\r\n"),
            &format!("\u{feff}{table}"),
            &format!("Members\n\n{table}"),
            &table.replace('\n', "\n\n"),
        ]);
    }
    check(&[
        "\"Surname\",\"Address\",\"Town\",\"zip_code\"\n\"«PERSON Field»\",\"«ADDRESS Klanova, 9/50»\",\"«ADDRESS Brno»\",\"«ADDRESS 60200»\"",
        "| Full name | Plan |\n|---|---|\n| «PERSON Summer Lake» | Gold |",
        "Last name    Qty\n«PERSON Bridge»       3",
        "Name,Size\nQuarterly Report,12\nREADME,3",
        "first,second\nred,green",
        "Used by refresh, and fetchToken\nas follows\nstate, provider.redirectUrl",
        "Surname, Qty\n«PERSON Bridge», 3",
        "Surname,Weight(kg),user.id,\n«PERSON Pond»,61,4,",
        "Surname, Weight(kg), Ref.no\n«PERSON Pond», 61, A.4",
        "login, size(row)\nxattr, size(next)",
        "check(kind, saved.accessToken);\ncheck(kind, saved.expiresAt);",
        "Self {\n    handle,\n    inner: Vec::new(),\n    tag:battery_tag,\n}",
        "Surname,Home\n«PERSON Pond»,Mill Street\n«PERSON Bridge»,Elm Row",
        "Surname,Qty\n«PERSON Bridge»,3\n\nThat is all, I think.",
    ]);
}

#[test]
fn a_row_with_no_header_gives_up_its_whole_address() {
    for separator in [",", ";", "|", "\t", " | ", "    "] {
        for row in [
            "7,«EMAIL ilo@example.org»,«ADDRESS Tornvikg. 4»,«ADDRESS Uppsala»,Sweden,«ADDRESS 75310»,Paid,12",
            "«PERSON Odd»,«PERSON Nygaard»,«ADDRESS Lillehaugen 31»,«ADDRESS 2609»,«ADDRESS Gjøvik»,«PHONE 91827364»,20240312",
            "«PERSON van der Kolk»,«PERSON Joost»,«ADDRESS Molenweg 8»,«ADDRESS 5967 TV»,«ADDRESS Venlo»",
            "«ADDRESS 5112 48 Street»,«ADDRESS Mountain View»,USA,«ADDRESS 94040»",
            "«ADDRESS Flat 2 Tanners Road»,,«ADDRESS Leeds»,«ADDRESS LS6 2AB»,2024-03-12,19.50",
            "«EMAIL ilo@example.org»,«ADDRESS 04109»,«ADDRESS Leipzig»,«ADDRESS Am Brühl 7»",
            "«EMAIL ilo@example.org»,«ADDRESS 9 Elm Street»,«ADDRESS Apt 4»,«ADDRESS Salem»,OR,«ADDRESS 97301»",
            "48211,«EMAIL ilo@example.org»,Pixel 8,Shipped,30318",
            "48211,«EMAIL ilo@example.org»,Room 204,Sales,12 March 2024,7",
        ] {
            check(&[&row.replace(',', separator)]);
        }
    }
    check(&[
        "Nazwisko;Ulica;Kod;Miasto\n«PERSON Wrona»;«ADDRESS ul. Długa 5»;«ADDRESS 31-147»;«ADDRESS Kraków»",
        "Surname,Member no\n«PERSON Pond»,«ID 48211»",
    ]);
}

#[test]
fn a_column_of_names_vouches_for_the_rest_of_its_cells() {
    let table = "Nr,Klient,Stan\n1,«PERSON Maria Lopez»,Paid\n2,«PERSON David Novak»,Paid\n3,«PERSON Zdzich Brzoza»,Open\n\
        4,«PERSON Sarah Okafor»,Paid\n5,Unassigned,Open\n6,«PERSON Thomas Weber»,Paid\n7,«PERSON Laura Rossi»,Paid\n\
        8,«PERSON de Wit»,Paid\n9,«PERSON Daniel Moreau»,Paid";
    check(&[
        table,
        &table.replace(',', "\t"),
        "1,«PERSON Maria Lopez»,Paid\n2,Zdzich Brzoza,Open",
    ]);

    let real = table.replace("«PERSON ", "").replace('»', "");
    let rows = real
        .lines()
        .map(|row| format!("| {} |\n", row.replace(',', " | ")));
    let masked = vault()
        .mask_document(&String::from_iter(rows), &mail())
        .unwrap();
    let names = masked
        .as_str()
        .lines()
        .filter_map(|row| row.split(" | ").nth(1));
    let left = Vec::from_iter(names.filter(|it| !it.starts_with('[')));
    assert_eq!(left, ["Klient", "Unassigned"]);
}

#[test]
fn headers_label_cells_in_every_style_of_table() {
    for table in [
        "| Plan | Born | Passport |\n|---|---|---|\n| Gold | 1980-02-03 | K3338006 |\n| Gold | 1981-04-05 | K3338117 |",
        "+---+---+\n| Born | Passport |\n+---+---+\n| 1980-02-03 | K3338006 |\n+---+---+\n| 1981-04-05 | K3338117 |",
        "┌──┬──┬──┐\n│ Plan │ Born │ Passport │\n├──┼──┼──┤\n│ Gold │ 1980-02-03 │ K3338006 │\n│ Gold │ 1981-04-05 │ K3338117 │",
        "| Plan | Passport | Born |\n| | K3338006 | 1980-02-03 |\n|Gold|K3338117|1981-04-05|",
        "|  | A | B |\n| Born | 1980-02-03 | 1981-04-05 |\n| Passport | K3338006 | K3338117 |",
        "Field,A,B\nBorn,1980-02-03,1981-04-05",
    ] {
        let masked = vault().mask_document(table, &mail()).unwrap();
        let masked = masked.as_str();
        assert!(
            !masked.contains("198") && !masked.contains("K3338"),
            "{masked}"
        );
        assert!(masked.contains("Born"), "{masked}");
    }
}

#[test]
fn a_record_on_its_side_has_a_label_on_each_line() {
    let record = "Surname,«PERSON Brook»\nColour,Red\nFirst name,«PERSON Summer»\nPostcode,«ADDRESS 97205»\nPIN,«SECRET 4821»";
    check(&[
        record,
        &format!("Field,Value\n{record}"),
        &record.replace(',', "\t"),
        &record.replace(',', "    | "),
        "Zip ...... «ADDRESS 97205»\n:last_name => \"«PERSON Rivers»\"\nA surname... Perhaps",
        "Account,«ID 31926819»\nPhone,Day,PIN\n«PHONE 5550132»,Monday,«SECRET 4821»",
        "Surname,Team\n«PERSON Key»,Red\n«PERSON Pond»,Blue\n«PERSON Brook»,Red",
        "tokens.map(\n    |token| match token.trim() {\n    word_token: \"|\".to_string(),",
        "call «PHONE 020   7946   0321»   12, card «CARD 4111\t1111\t1111\t1111»\t2031",
    ]);
}

#[test]
fn a_surname_that_is_also_a_label_neither_heads_nor_turns_its_table() {
    for name in ["Street", "Born", "Town", "Guest", "Holder"] {
        for table in [
            "Surname,Team\nNAME,Red\nPond,Blue",
            "Surname,Team\nNAME,Red\nNAME,Red\nPond,Blue\nLake,Red",
            "Qty,Surname,Team\n3,Lake,Red\n4,NAME,Red\n5,Pond,Blue",
            "Surname,Pond\nNAME,Lake 1984",
        ] {
            let masked = vault().mask(&table.replace("NAME", name), &mail()).unwrap();
            let left = [name, "Pond"].map(|it| masked.as_str().contains(it));
            assert_eq!(left, [false; 2], "{}", masked.as_str());
        }
        let table = format!("| Surname | Qty | Team |\n| {name} | 3 | Red |\n| Pond | 4 | Red |");
        assert_eq!(
            vault().mask_document(&table, &mail()).unwrap().as_str(),
            "| Surname | Qty | Team |\n| [PERSON_1] | 3 | Red |\n| [PERSON_2] | 4 | Red |"
        );
    }
}

#[test]
fn one_sure_label_further_down_makes_a_record() {
    check(&[
        "Surname,«PERSON Pond»\nPostcode,«ADDRESS 97205»",
        "Surname,«PERSON Pond»\nColour,Red\nFloor,3\nPostcode,«ADDRESS 97205»\nDesk,12",
        "Postcode: «ADDRESS D2»\nzip: 1",
    ]);
}

#[test]
fn a_forms_cells_take_the_label_before_them() {
    let form = "| First | Last | Note |\n| Pond | Bridge | Red |\n\n\
        | Date of birth |  | 1966-06-06 |\n| Surname |  |  |\n| Password: | green otter |  |";
    assert_eq!(
        vault().mask_document(form, &mail()).unwrap().as_str(),
        "| First | Last | Note |\n| [PERSON_1] | [PERSON_2] | Red |\n\n\
        | Date of birth |  | [DOB_1] |\n| Surname |  |  |\n| Password: | [SECRET_1] |  |"
    );
}

#[test]
fn a_cell_in_a_table_of_spaces_is_known_by_its_place() {
    check(&[
        "   last_name    zip\n0      «PERSON Brook»  «ADDRESS 97205»\n1       «PERSON Pond»  «ADDRESS 97206»",
        "Team  Zip    Units\nRed   «ADDRESS 97205»  30318\nBlue         30319\n      «ADDRESS 97206»  30320",
        "COPY people (id, last_name, zip) FROM stdin;\n1\t«PERSON Brook»\t«ADDRESS 97205»",
    ]);
}

#[test]
fn a_header_is_no_value_of_the_header_before_it() {
    let table = "| Surname | Dept | Grade |\n| Brook | Sales | 4 |\n| Pond | IT | 5 |";
    assert_eq!(
        vault().mask_document(table, &mail()).unwrap().as_str(),
        "| Surname | Dept | Grade |\n| [PERSON_1] | Sales | 4 |\n| [PERSON_2] | IT | 5 |"
    );
}

#[test]
fn any_word_under_a_password_header_is_one() {
    check(&[
        "site,login_password,note\nBank,«SECRET sunshine»,\nShop,«SECRET tulip river horse»,old\nMail,yes,",
        "- name: DB_PASSWORD\n  value: «SECRET monkey»\n- name: OLD_PASSWORD\n  value: \"${OLD}\"",
        "'grep','handle','pack',\n'optional','ords','osname',",
        "Options\n  password    is asked for if left out",
    ]);
}

#[test]
fn headers_may_be_wordy_and_rows_ragged() {
    let survey = "Team,What is your date of birth?,2026,Give your postcode so that we can post it,Address 1 - Postal Code\n\
        Red,«DOB 1980-02-03»,30318,«ADDRESS 97205»,«ADDRESS 97206»";
    check(&[
        survey,
        "Surname,Zip,Units\n«PERSON Brook»,«ADDRESS 97205»\n«PERSON Pond»,«ADDRESS 97206»,30318,\nThanks, all",
        "Surname (as «PERSON Maria Lopez» wrote it),Team\n«PERSON Brook»,Red",
    ]);
    let rows = survey
        .replace(['«', '»'], "")
        .replace("DOB ", "")
        .replace("ADDRESS ", "");
    let rows = String::from_iter(
        rows.lines()
            .map(|row| format!("| {} |\n", row.replace(',', " | "))),
    );
    let masked = vault().mask_document(&rows, &mail()).unwrap();
    assert!(
        masked
            .as_str()
            .ends_with("| Red | [DOB_1] | 30318 | [ADDRESS_1] | [ADDRESS_2] |\n"),
        "{masked}"
    );
}

#[test]
fn a_programs_lists_are_rows() {
    check(&[
        r#"["«PERSON Odd»", "«PERSON Nygaard»", "«ADDRESS Lillehaugen 31»", "«ADDRESS Gjøvik»", «ADDRESS 2609», null, 19.5]"#,
        "[\n  \"«ADDRESS Tornvikg. 4»\",\n  \"«ADDRESS Uppsala»\",\n  \"Sweden\",\n  \"«ADDRESS 75310»\"\n]",
        "INSERT INTO c VALUES(7,'«PERSON Giacinto Zito»',N'«ADDRESS 18 Larch Lane, Flat 2»','«ADDRESS Leeds»','«ADDRESS LS6 2AB»',NULL);",
        "INSERT INTO c (id, last_name, zip) VALUES (1, '«PERSON Pond»', '«ADDRESS 30318»'), (2, '«PERSON O''Hill»', NULL);",
        r#"[["Surname", "Qty"], ["«PERSON Bridge»", 3], ["«PERSON Pond»", 4]]"#,
        r#"args += ["--user", name]; args += ["--password", password]"#,
        r#"save(last_name, zip); show("Saved", "OK"); sizes = ["Room 204", "Sales", 30318]"#,
    ]);
}

#[test]
fn parsed_json_has_keys_rows_and_columns_too() {
    let masked = |json| {
        vault()
            .mask_json(&json, &mail())
            .unwrap()
            .as_value()
            .clone()
    };
    assert_eq!(
        masked(json!({"lastName": "Pond", "zip": 30318, "weather": {"city": "Lisbon"}})),
        json!({"lastName": "[PERSON_1]", "zip": "[ADDRESS_1]", "weather": {"city": "Lisbon"}})
    );
    assert_eq!(
        masked(json!({"values": [["Qty", "Surname"], [3, "Bridge"], [[4], null]]})),
        json!({"values": [["Qty", "Surname"], [3, "[PERSON_1]"], [[4], null]]})
    );
    assert_eq!(
        masked(json!([7, "Tornvikg. 4", "Uppsala", "Sweden", "75310"])),
        json!([7, "[ADDRESS_1]", "[ADDRESS_2]", "Sweden", "[ADDRESS_3]"])
    );
    let names = [
        "Maria Lopez",
        "David Novak",
        "Zdzich Brzoza",
        "Sarah Okafor",
        "Laura Rossi",
    ];
    assert_eq!(
        masked(json!(names.map(|name| json!({"klient": name})))),
        json!([1, 2, 3, 4, 5].map(|it| json!({"klient": format!("[PERSON_{it}]")})))
    );
}

#[test]
fn a_comma_between_cells_is_in_no_number() {
    check(&[
        "17,«PHONE (415) 555-0132»,3,Paid",
        "Gold,«PHONE +420 601 234 528»,15,547.23",
        "3,«ADDRESS 12 Elm Street»,Paid",
        "1,234,567,890",
        "mask = 4294967295, 1",
        "It rose from 1,234,567,891, to 2,345,678,912.",
    ]);
}

#[test]
fn a_key_labels_its_value() {
    check(&[
        "{\"familyName\": \"«PERSON Woods»\", \"tier\": \"Silver\", \"billing_zip\": \"«ADDRESS 30318»\", \"n\": 4}",
        "?first_name=«PERSON Autumn»&page=2",
        "City: «CARD 4242 4242 4242 4242»",
        "<Surname>«PERSON Castle»</Surname>",
        "Surname: «PERSON Pond»\nUsername: «PERSON jpond4»\nCity: Lisbon",
        "last_name = row.last_name; lastName: string, \"first_name\": \"First name\", zip: true, user: root",
    ]);
}

#[test]
fn a_mail_header_lists_surnames_first() {
    check(&["Cc:\t«PERSON Frost, Dale K».; «PERSON Yu, Penny»; «PERSON Buy, Rex»"]);
}

#[test]
fn user_names() {
    check(&[
        "/Users/«PERSON bnowak»/Desktop, /home/«PERSON r.adler»/.cache and C:\\Users\\«PERSON Kmoreau»\\AppData",
        "«EMAIL bnowak@studio»:~$ ls",
        "ask @«PERSON tess_q» or @«PERSON _kofi9».",
        "Fix the parser [@«PERSON lantern»] and the docs (@«PERSON Meadow»), not //a[@class] or f(@size)",
        "SELECT total FROM orders WHERE id IN (@values)",
        "«PERSON Rivers»-MacBook-Air:Documents «PERSON bnowak»$ ls\nIt cost five bucks: lotsa$ really",
        "-rw-r--r--@ 1 «PERSON bnowak»  staff  40 Jan  2 10:00 a.txt\ndrwxr-xr-x  5 root  wheel  96 Jan  2 10:00 src",
        "uid=501(«PERSON bnowak») gid=20(staff)",
        "Host work\n  User «PERSON bnowak»\n  Port 22",
        "machine api.example.com\n  login «PERSON bnowak»\nThe machine will login again",
        "sysadminctl -addUser «PERSON bnowak»; Get-ADUser -SamAccountName «PERSON kmoreau»",
        "psql -U «PERSON bnowak» shop\ngit push -u upstrm trunk\npip install --user numpy",
        "Server=db;User Id=«PERSON bnowak»;Pooling=true",
        "linkedin.com/in/«PERSON summer-pond-48», t.me/«PERSON bnowak» and x.com/settings",
        "@memo_v2 ||= 0\nprefix = @top_srcdir@\n@keyframes_x { }",
        "/Users/Shared, /home/user, root@box, npm i vite@latest @types/node, see you @3pm\n * @param size",
    ]);
}

#[test]
fn recovery_phrases_and_backup_codes() {
    check(&[
        "«SECRET legal winner thank year wave sausage worth useful legal winner thank yellow»",
        "1. «SECRET zoo 2. zoo 3. zoo 4. zoo 5. zoo 6. zoo 7. zoo 8. zoo 9. zoo 10. zoo 11. zoo 12. wrong»",
        "mnemonic: «SECRET pebble otter lantern quartz meadow thistle ember saddle fjord walrus clover dune»",
        "Your backup codes. Use each once.\n1. «SECRET 4821 9930»\n2. «SECRET k2jd8-91mqa»\n\nKeep them somewhere safe until 2031.",
        "words that are short and that run on for more than twelve are only prose",
    ]);
}

#[test]
fn coordinates() {
    check(&[
        "at «ADDRESS 87G8Q2RV+3W», «ADDRESS Q2RV+3W» Brooklyn or ///«ADDRESS lamp.tried.oven»",
        "2245+38, ABCD+EF, file:///usr.local.bin and /// see a.b.c",
        "<bounds maxlon=\"«ADDRESS 14.003989»\"/><GPSLatitude>«ADDRESS 45.46308»</GPSLatitude> flat: 12.50001",
        "{\"lat\": «ADDRESS 52.37021», \"lng\": «ADDRESS -4.89517»}",
        "/maps/@«ADDRESS 40.741895,-73.989308»,17z",
        "«ADDRESS 33°51'25.4\"S» «ADDRESS 151°12'55.1\"E»",
        "weights 0.1234, 0.5678 and [12.3456, 13.4567, 14.5678], about 52.3, 4.9",
    ]);
}

#[test]
fn national_numbers() {
    check(&[
        "CUIL: «ID 31.207.554», RNOKPP: «ID 1702936481»",
        "mine is «NUMBER 1693048275» or «NUMBER 7204518TW» or «PHONE 38.115.902»",
        "«NUMBER 62 48 1970» or «NUMBER 8 305 2291» or «PHONE (503) 555.0126»",
        "Missed: «PHONE +353 20 913 4471» (12)",
        "29 30 31 1 2 3 4\n12 13 14 15 16 17 18\n20250302-18:04:11 started, \"at\": 1693048275, 2.500.000 €, 1920x1080",
    ]);
}

#[test]
fn a_saved_chat_names_who_speaks() {
    check(&[
        "[02/01/2027, 14:02:11] «PERSON Meadow Lake»: see you\n[02/01/2027, 14:03:40] «PERSON Pond»: ok",
        "1/2/27, 2:02 PM - «PERSON Pond»: ok\n1/2/27, 2:03 PM - You: fine\n1/2/27, 2:04 PM - Missed voice call",
        "[14:02] <«PERSON lantern_b»> did you see it\n14:03 <«PERSON otter»> yes",
        "[1/2/2027, 2:02:11 PM] Error: no disk\n[2027-01-02 14:02:11] Scheduler: started",
    ]);
}

#[test]
fn a_dash_leads_from_a_label_to_the_rest_of_its_line() {
    check(&[
        "Surname - «PERSON Pond»\nPostcode – «ADDRESS 97205»",
        "Surname - The name that a family shares",
    ]);
}

#[test]
fn secrets_as_programs_keep_them() {
    check(&[
        "machine mail.example.org\n  login root\n  password «SECRET sunflower»",
        "A machine keeps your login and password safely.",
        "sshpass -p «SECRET sunflower» ssh box",
        "{\"password\": [\"«SECRET hunter2x!»\", \"«SECRET Tr0ub4dor»\"]}",
    ]);
}

#[test]
fn a_passports_machine_lines_are_ids() {
    check(&[
        "«ID P<UTOPOND<<MEADOW<ANNE<<<<<<<<<<<<<<<<<<<<<<»\n«ID L898902C36UTO7408122F1204159ZE184226B1234510»",
        "<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<\nABCDEFGHIJKLMNOPQRSTUVWXYZ",
    ]);
}

#[test]
fn a_password_is_known_by_its_place_in_a_record() {
    check(&[
        "db.harrow.example:5432:sales:akim:«SECRET sunflower»",
        "localhost:*:*:postgres:«SECRET a:b\\:c»",
        "WIFI:T:WPA;S:HomeNet;P:«SECRET sun\\;flower»;;",
        "root:«SECRET $6$saltsalt$abcdefghijklmnopqrstuvwxyz./»:19000:0:99999:7:::",
        "admin:«SECRET $apr1$abcdefgh$abcdefghijklmnopqrstuv»",
        "WIFI:T:nopass;S:HomeNet;P:;;",
        "src/main.rs:1200:error:unused:variable",
        "main.c:1200:14:warning:unused",
        "echo $1$2$SOME_VERY_LONG_VARIABLE_NAME",
    ]);
}

#[test]
fn a_bare_name_label_is_a_persons_beside_the_other_half() {
    check(&[
        "Nom : «PERSON Petit»\nPrénom : «PERSON Rose»",
        "Vorname: «PERSON Ernst»\nName: «PERSON Winter»",
        "{\"name\": \"«PERSON Field»\", \"first_name\": \"«PERSON Early»\"}",
        "Nombre;Apellido;Total\n«PERSON Sol»;«PERSON Real»;4",
        "Name: Budget\nType: Folder",
        "Nom;Taille\nRapport;4",
    ]);
}
