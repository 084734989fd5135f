//! Standard formats for people's records.

use crate::names::with_model;
use crate::{check, check_with};

#[test]
fn an_hl7_segment_labels_its_fields_by_their_place() {
    check(&[
        "PID|1||«ID 4471902»^^^WEST^MR~«ID 88»||«PERSON POND»^«PERSON SUMMER»^^^MS||«DOB 19870314»|F|||«ADDRESS ORCHARD END»^^«ADDRESS SALEM»^OR^«ADDRESS 97301»^USA\r\
         NK1|1|«PERSON BRIDGE»^«PERSON EARLY»|SPO^SPOUSE",
        "12:00 got PV1|1|I|WARD^2||||«ID 0417»^«PERSON FIELD»^«PERSON WINTER»^^^DR",
        "OBX|1|NM|2345^GLUCOSE||182|mg/dl",
        "PID|STATE|OWNER|SINCE|FLAGS|COMMAND",
    ]);
}

#[test]
fn a_family_tree_keeps_its_tags_and_loses_its_people() {
    let tree = "0 @I4@ INDI\n1 NAME «PERSON Summer» /«PERSON Pond»/\n2 _MARNM «PERSON Bridge»\n1 BIRT\n2 PLAC Rønne, Denmark\n\
        2 DATE «DOB ABT 1897»\n1 FAMS @F3@\n1 CHAN\n2 DATE 21 DEC 2007";
    check(&[tree, "0 HEAD\n1 SOUR TREES\n2 NAME Garden"]);
    check_with(with_model, &[tree, "1 «PERSON NICK CHAN»"]);
}

#[test]
fn a_directorys_entry_with_a_surname_is_a_persons() {
    check(&[
        "dn: uid=«PERSON spond»,ou=Sales,dc=example\ncn;lang-en: «PERSON Early Bridge»\nsn: «PERSON Bridge»\n\
         homePostalAddress: «ADDRESS Orchard End»$«ADDRESS Salem»\n\ndn: cn=Sales Team,ou=Groups,dc=example\ncn: Sales Team",
        r"member: CN=«PERSON Pond\, Summer»,OU=Staff,DC=corp",
        "Model: Kettle\nSN: Unknown",
        "-D uid=admin,dc=example or uid=%s,ou=people or cn=users,cn=accounts,dc=example",
    ]);
}

#[test]
fn a_ticket_has_the_surname_before_a_slash() {
    check(&[
        "Passenger name: «PERSON POND/SUMMER»\n 2.«PERSON LONG BRIDGE/EARLY» MRS",
        "INPUT/OUTPUT and READ/WRITE 20 ms",
    ]);
    check_with(with_model, &["Booked for «PERSON BRENNECKE/ODALYS» today"]);
}

#[test]
fn a_programs_numbers_are_no_addresses_or_cards() {
    check(&[
        "app:x:1001:1001::/srv/app:/bin/sh but route «IP 2001:db8::»/32",
        "AssemblyVersion(\"4.2.1.7\")",
        "\"GPSVersionID\": \"2.3.0.0\", Version ID : 2.3.0.0",
        "Time 20171023134421-0600",
        "'iso8859_15': 'ISO8859-15', but member number «ID ISO44719»",
    ]);
}

#[test]
fn systems_and_machines_have_their_own_places_for_a_name() {
    check(&[
        "subject=C = GB, GN = «PERSON Sunny», SN = «PERSON Blossom», CN = «PERSON Sunny Blossom»",
        "/C=GB/GN=«PERSON Sunny»/SN=«PERSON Blossom»",
        "CN = Example Root, SN = A",
        "«PERSON svc»:x:501:20:«PERSON Sunny Blossom»,,,:/Users/«PERSON svc»:/bin/zsh",
        "_www:*:70:70:World Wide Web Server:/Library/WebServer:/usr/bin/false",
        "user.name=«PERSON Ngozi Blossom»",
        "user.name=«PERSON Ngozi McBlossom»",
        "(0010,0010) PN [«PERSON BLOSSOM^SUNNY»]",
        "'«PERSON Blossom^Sunny»' and '[A^B]'",
        "M1«PERSON BLOSSOM/SUNNY»       E«ID KQWXZP» LHRJFKBA",
        "ZLASTNAME = «PERSON Blossom»\nZZIPCODE = «ADDRESS 97205»",
        "ZPASSPORTNUMBER,memberid\n«ID 5331207»,«ID 77123»",
        "<BirthDt>«DOB 1971-05-02»</BirthDt><PstCd>«ADDRESS 97205»</PstCd>",
    ]);
}

#[test]
fn a_card_reader_types_its_fields_with_no_labels() {
    check(&[
        "%B«CARD 4111111111111111»^«PERSON BLOSSOM/SUNNY»   ^«SECRET 29051010000001230000»?",
        "ANSI 636014040002DL00410278DLDAQ«ID I1234568»\nDCS«PERSON BLOSSOM»\nDDEN\nDAC«PERSON SUNNY»\n\
         DBD08312019\nDBB«DOB 04171989»\nDAG«ADDRESS 2570 THE GREEN»\nDAJCA\nDAK«ADDRESS 958180000»",
        "AAMVA6360030101DL00290192DLDAQ«ID K-134-123»\nDAA«PERSON BLOSSOM,SUNNY»\nDBB«DOB 19890417»",
        "Scanned 'ANSI «ID 6360100102DL00390190DLDAABLOSSOM,SUNNYDAG25 THE GREENDAQJ6417DBB19770208DAYBLU»'",
        "DATA\nDAILY\nDAGGER 2\nDBB",
    ]);
}

#[test]
fn claims_and_passenger_lists_are_read_by_their_segments() {
    check(&[
        "NM1*IL*1*«PERSON BLOSSOM»*«PERSON SUNNY»*«PERSON JO»***MI*«ID XY4471»~N3*«ADDRESS THE GREEN»~\
         N4*«ADDRESS BEND»*OR*«ADDRESS 97701»~DMG*D8*«DOB 19890417»*F~REF*SY*«SSN 512449087»~",
        "NM1*QC*1*«PERSON BLOSSOM»\nDMG*D8*«DOB 19890417»\nPER*IC*«PERSON LONG»*TE*«PHONE 4155550132»",
        "NM1*PR*2*BLUE SHIELD*****PI*94036~",
        "NAD+FL+++«PERSON O'LONG»:«PERSON SUNNY»+«ADDRESS THE GREEN»+«ADDRESS BEND»+OR+«ADDRESS 97701»'\
         DTM+329:«DOB 890417»'DTM+189:270104'DOC+P+«ID 548120937»'",
        "N3*N4\nPER*2",
    ]);
}

#[test]
fn a_bank_statements_marks_hide_no_value() {
    check(&[
        ":86:166?00Rent?31«IBAN DE89370400440532013000»?32«PERSON Sunny Blossom»?34997",
        ":86:166?00Rent?31«IBAN DE893704004405»\n«IBAN 32013000»?3\n2«PERSON Sunny Blos»?33«PERSON som»",
    ]);
}

#[test]
fn oracle_has_the_password_after_a_slash() {
    check(&[
        "sqlplus -s hr/«SECRET sunflower»@//db:1521/sales",
        "expdp system/«SECRET sunflower» DIRECTORY=dump",
        "sqlldr userid=hr/\"«SECRET sun@flower»\"",
        "SQL> connect sys/«SECRET sunflower»",
        "conn sys/«SECRET sunflower» as sysdba",
        "jdbc:oracle:thin:hr/«SECRET sunflower»@db:1521:xe",
        "Connect audio/video cables. sqlplus does input/output.",
        "sqlplus user/password@db; sqlplus /nolog; sqlplus hr/$PW@db",
    ]);
}
