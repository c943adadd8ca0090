"""Look up hosts, and keep public sites from leading the crawler into a local network."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from blogquality.errors import NO_SUCH_NAME, Cause, Refusal

_THREADS = 16
_DENIALS = (socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME))
# IPv6 addresses whose last 32 bits are the IPv4 address that is really reached.
_EMBEDDING = (ip_network("::ffff:0:0/96"), ip_network("64:ff9b::/96"), ip_network("::/96"))


class Resolver:
    """Looks hosts up in the system's name service. The setting ADDRESS_RESOLVER names the class."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._threads = ThreadPoolExecutor(_THREADS, "dns")
        self._free = asyncio.Semaphore(_THREADS)

    async def resolve(self, host: str) -> list[str]:
        """The host's addresses, IPv4 first. Raises a Refusal if it has none."""
        try:
            return [str(ip_address(host))]
        except ValueError:
            pass
        # The clock starts once a thread is free: queueing is not the host's fault.
        await self._free.acquire()
        lookup = asyncio.get_running_loop().run_in_executor(self._threads, self.look_up, host)
        lookup.add_done_callback(self._finished)
        try:
            addresses = await asyncio.wait_for(asyncio.shield(lookup), self._timeout)
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or "no answer"
            if getattr(error, "errno", None) in _DENIALS:
                cause = NO_SUCH_NAME
            detail = f"the name {host} does not resolve: {cause}"
            raise Refusal(Cause.UNREACHABLE, detail, temporary=True) from error
        return sorted(set(addresses), key=lambda address: (":" in address, address))

    def _finished(self, lookup: "asyncio.Future[list[str]]") -> None:
        self._free.release()
        if not lookup.cancelled():
            lookup.exception()  # nobody may be left to ask

    def look_up(self, host: str) -> list[str]:
        return [str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]

    def is_local(self, text: str) -> bool:
        """Loopback, private, link-local, and all else that is not one host on the internet."""
        address = ip_address(text)
        if isinstance(address, IPv6Address):
            if any(address in network for network in _EMBEDDING):
                address = IPv4Address(int(address) & 0xFFFFFFFF)
            elif address.is_site_local or address in ip_network("64:ff9b:1::/48"):
                return True
            else:
                address = address.sixtofour or address
        return not address.is_global or address.is_multicast

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


class AddressGuard:
    """The addresses that one visit may connect to.

    Each host is looked up once and the connection goes to that answer, so a second answer cannot
    differ from the one that was checked. The first host is the seed's. Without `allows_local`,
    not even that may be local, and no name is left for a proxy to look up.
    """

    def __init__(
        self, resolver: Resolver, *, has_been_public: bool = False, allows_local: bool = True
    ) -> None:
        self._resolver, self._allows_local = resolver, allows_local
        self._answers: dict[str, list[str] | Refusal] = {}
        self._local_hosts: set[str] = set()
        self.has_been_public = has_been_public
        self.trusts_proxy = False
        """Set if a seed of the user's does not resolve here, as where only a proxy has DNS. Names
        that do not resolve are then left to the proxy."""

    async def addresses(
        self, host: str, *, via: str | None = None, is_proxied: bool = False
    ) -> list[str]:
        """`via` is the host that redirected here. Raises a Refusal if no address may be used."""
        if host not in self._answers:
            try:
                self._answers[host] = await self._resolver.resolve(host)
            except Refusal as refusal:
                self._answers[host] = refusal.copy()
        answer = self._answers[host]
        if isinstance(answer, Refusal):
            if is_proxied and self.trusts_proxy and self._allows_local:
                return []
            raise answer.copy()
        if public := [address for address in answer if not self._resolver.is_local(address)]:
            self.has_been_public = True
            return public
        # Once a public site has spoken, any new local address may be its idea.
        is_own = host in self._local_hosts and (via is None or via in self._local_hosts)
        if not self._allows_local or (self.has_been_public and not is_own):
            raise self._private(host, answer[0])
        self._local_hosts.add(host)
        return answer

    def check_peer(self, host: str, address: str) -> None:
        """Refuse what another download handler took from a local address of its own choice."""
        if self._resolver.is_local(address) and not self.is_local(host):
            raise self._private(host, address)

    def is_local(self, host: str) -> bool:
        return host in self._local_hosts

    def _private(self, host: str, address: str) -> Refusal:
        detail = f"a public site leads to {host}, at the local address {address}"
        if not self._allows_local:
            what = "is" if host == address else f"has the address {address}, which is"
            detail = f"{host} {what} local; only --allow-local lets a given URL be local"
        return Refusal(Cause.PRIVATE_ADDRESS, detail)
