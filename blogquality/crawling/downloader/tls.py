"""Scrapy's TLS settings, as a context of the standard library."""

import ssl

import certifi
from scrapy.settings import BaseSettings

from blogquality.crawling.settings_reader import is_given
from blogquality.errors import UserError

_CIPHERS = "DOWNLOADER_CLIENT_TLS_CIPHERS"
_USUAL_CIPHERS = "ECDHE+AESGCM:ECDHE+CHACHA20:DHE+AESGCM:HIGH:!aNULL:!PSK:!SRP:!MD5:@SECLEVEL=1"
"""Python's own list leaves out RSA key exchange and CBC with SHA-1, which browsers still speak.
Level 1 admits the 1024-bit Diffie-Hellman groups that old servers prefer."""
_LEGACY_SERVER_CONNECT = 0x4  # servers without RFC 5746; `ssl` names this from Python 3.12 on
_BOUNDS = {
    "DOWNLOAD_TLS_MIN_VERSION": "minimum_version",
    "DOWNLOAD_TLS_MAX_VERSION": "maximum_version",
}
_VERSIONS = {
    "TLSv1.0": ssl.TLSVersion.TLSv1,
    "TLSv1.1": ssl.TLSVersion.TLSv1_1,
    "TLSv1.2": ssl.TLSVersion.TLSv1_2,
    "TLSv1.3": ssl.TLSVersion.TLSv1_3,
}


def tls_context(settings: BaseSettings) -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # browsers are not that strict
    context.options |= _LEGACY_SERVER_CONNECT
    context.set_ciphers(_USUAL_CIPHERS)
    if not context.cert_store_stats()["x509_ca"]:
        context.load_verify_locations(certifi.where())
    if not settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    _restrict(context, settings)
    return context


def check_tls_settings(settings: BaseSettings) -> None:
    """Raise a UserError for a wrong one, without the cost of loading certificates."""
    _restrict(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), settings)


def _restrict(context: ssl.SSLContext, settings: BaseSettings) -> None:
    if is_given(settings, _CIPHERS) and settings[_CIPHERS]:
        try:
            context.set_ciphers(settings[_CIPHERS])
        except ssl.SSLError:
            message = f"{_CIPHERS}={settings[_CIPHERS]} names no cipher; see openssl ciphers"
            raise UserError(message) from None
    for name, attribute in _BOUNDS.items():
        if version := settings[name]:
            if version not in _VERSIONS:
                raise UserError(f"{name}={version} will not do; give one of {', '.join(_VERSIONS)}")
            setattr(context, attribute, _VERSIONS[version])
