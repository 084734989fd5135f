//! A double of an IMAP server that knows only ASCII, as Exchange does, and that can refuse a command.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

const MAIL: &str = "From: jm@post.example\r\nContent-Type: text/plain; charset=utf-8\r\nSubject: Lunch\r\n\r\nIn Köln?\r\n";

/// Serves one mail until the process ends, and says NO to each command that holds `refused`. Gives its URL.
pub fn start_exchange(refused: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("imap+plain://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        listener
            .incoming()
            .for_each(|stream| drop(serve(&stream.unwrap(), refused)))
    });
    url
}

fn serve(mut stream: &TcpStream, refused: &str) -> std::io::Result<()> {
    stream.write_all(b"* OK ready\r\n")?;
    let mut command = String::new();
    for line in BufReader::new(stream).lines() {
        command += &line?;
        if command.ends_with('}') {
            stream.write_all(b"+ go on\r\n")?;
            continue;
        }
        let fetched = format!(
            "* 1 FETCH (UID 1 FLAGS () BODY[] {{{}}}\r\n{MAIL})\r\n",
            MAIL.len()
        );
        let answers = [
            ("SEARCH", "* SEARCH 1\r\n"),
            ("FETCH", &fetched),
            ("EXAMINE", "* 1 EXISTS\r\n* OK [UIDVALIDITY 1] ok\r\n"),
        ];
        let (data, status) = match answers.iter().find(|(word, _)| command.contains(word)) {
            _ if command.contains("CHARSET") || !command.is_ascii() => {
                ("", "NO [BADCHARSET (US-ASCII)] not supported")
            }
            _ if command.contains(refused) => ("", "NO Server unavailable"),
            answer => (answer.map_or("", |(_, data)| data), "OK done"),
        };
        write!(
            stream,
            "{data}{} {status}\r\n",
            command.split(' ').next().unwrap()
        )?;
        command.clear();
    }
    Ok(())
}
