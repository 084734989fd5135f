//! Serves the practice page on loopback. A sandboxed browser could not read it from a file.
#![expect(clippy::disallowed_methods, reason = "the page is served on loopback")]

use std::io;
use std::net::Ipv4Addr;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

const PAGE: &str = include_str!("practice.html");
const LONGEST_REQUEST: u64 = 64 * 1024;

/// Gives the page's address. It is served until the runtime ends.
pub(super) async fn serve() -> io::Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let url = format!("http://{}/", listener.local_addr()?);
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(answer(stream));
        }
    });
    Ok(url)
}

/// Every request gets the page.
async fn answer(mut stream: TcpStream) -> io::Result<()> {
    let mut head = BufReader::new((&mut stream).take(LONGEST_REQUEST)).lines();
    while head.next_line().await?.is_some_and(|line| !line.is_empty()) {}
    let length = PAGE.len();
    let response = format!(
        "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: {length}\r\n\
         Connection: close\r\n\r\n{PAGE}"
    );
    stream.write_all(response.as_bytes()).await
}
