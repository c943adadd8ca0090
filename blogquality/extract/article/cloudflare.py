"""Undo Cloudflare's hiding of whatever looks like an e-mail address, as its script does."""

from contextlib import suppress

from selectolax.lexbor import LexborNode

LINK = "/cdn-cgi/l/email-protection#"


def hidden_text(node: LexborNode) -> str:
    """What readers see in place of an element that says "[email protected]"; else nothing."""
    digits = node.attributes.get("data-cfemail")
    return revealed(digits) if digits else ""


def revealed(digits: str) -> str:
    """The first byte is the key to the others."""
    with suppress(ValueError):
        if coded := bytes.fromhex(digits):
            return bytes(byte ^ coded[0] for byte in coded[1:]).decode()
    return ""
