"""An SMTP server that keeps each mail as a JSON file in its working folder.

It refuses the recipient `unknown@…`. For `silent@…` it keeps the mail and hangs up unconfirmed.
"""

import asyncio
import itertools
import json
import ssl
import sys
from email import message_from_bytes, policy
from pathlib import Path

from aiosmtpd.smtp import SMTP, AuthResult

PORT, TLS_PORT, USER, PASSWORD = sys.argv[1:]
NUMBERS = itertools.count()


class Sink:
    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        if address.startswith("unknown@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, _session, envelope):
        mail = message_from_bytes(envelope.content, policy=policy.default)
        delivery = {
            "recipients": envelope.rcpt_tos,
            "headers": {name.lower(): str(value).strip() for name, value in mail.items()},
            "body": mail.get_body(("plain", "html")).get_content().replace("\r\n", "\n").strip(),
            "attachments": {
                part.get_filename(): list(part.get_payload(decode=True) or b"")
                for part in mail.iter_attachments()
            },
            "encrypted": server.transport.get_extra_info("ssl_object") is not None,
        }
        Path(f"mail/{next(NUMBERS):04}.json").write_text(json.dumps(delivery))
        if envelope.rcpt_tos[0].startswith("silent@"):
            server.transport.abort()
        return "250 OK"


def authenticate(_server, _session, _envelope, _mechanism, login):
    known = (login.login.decode(), login.password.decode()) == (USER, PASSWORD)
    return AuthResult(success=known, handled=False)


async def serve():
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("certificate.pem", "key.pem")

    def session():
        return SMTP(
            Sink(),
            hostname="sink",
            tls_context=tls,
            authenticator=authenticate,
            auth_required=bool(USER),
            auth_require_tls=False,
        )

    loop = asyncio.get_running_loop()
    await loop.create_server(session, "127.0.0.1", int(TLS_PORT), ssl=tls)
    server = await loop.create_server(session, "127.0.0.1", int(PORT))
    await server.serve_forever()


asyncio.run(serve())
