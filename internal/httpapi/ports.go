package httpapi

import (
	"net"
	"net/netip"
)

// Ports are the addresses that the web server listens on. HTTPS may be empty.
type Ports struct{ HTTP, HTTPS string }

// PublicURL is the address to give a phone. It is worked out at each call, because DHCP may change it.
func (p Ports) PublicURL() string {
	reachable := append(NetworkAddresses(), "127.0.0.1")[0]
	if p.HTTPS != "" {
		return "https://" + withHost(p.HTTPS, reachable)
	}
	return "http://" + withHost(p.HTTP, reachable)
}

// OwnURL is the address for a browser on the box, which works with no network and no certificate.
func (p Ports) OwnURL() string { return "http://" + withHost(p.HTTP, "127.0.0.1") }

// withHost puts a host into an address that listens on all of them.
func withHost(listen, host string) string {
	given, port, _ := net.SplitHostPort(listen)
	if address, _ := netip.ParseAddr(given); given == "" || address.IsUnspecified() {
		return net.JoinHostPort(host, port)
	}
	return listen
}

// NetworkAddresses lists the box's IPv4 addresses on links that are up.
func NetworkAddresses() []string {
	var found []string
	interfaces, _ := net.Interfaces() // with none, callers fall back on loopback
	for _, device := range interfaces {
		if device.Flags&net.FlagRunning == 0 {
			continue
		}
		addresses, _ := device.Addrs()
		for _, address := range addresses {
			if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
				found = append(found, network.IP.String())
			}
		}
	}
	return found
}
