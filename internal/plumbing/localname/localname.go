// Package localname answers multicast DNS questions for the box's own name.
package localname

import (
	"context"
	"log/slog"
	"maps"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/pion/mdns/v2"
	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/net/ipv4"
)

// Name is the box's host name under .local.
func Name() string {
	host, _ := os.Hostname() // a box with no name is reached by its address
	label, _, _ := strings.Cut(host, ".")
	return strings.ToLower(label) + ".local"
}

// Responder answers only on the networks from which a listener can be reached. With none, it opens no socket.
type Responder struct {
	Name string
	// Listeners are the addresses that the name leads to.
	Listeners []netip.Addr
	// Recheck is how often it looks for a changed network: DHCP may come long after the start.
	Recheck time.Duration
	Log     *slog.Logger
}

// Run answers until ctx ends. A failure is only logged, since the box is still reached by its address.
func (r Responder) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		r.answerUntilChange(ctx)
	}
	return nil
}

func (r Responder) answerUntilChange(ctx context.Context) {
	links := r.links()
	if len(links) > 0 {
		server, err := r.start(links)
		if err != nil {
			r.Log.Warn("the box cannot answer to its name; use its address", "name", r.Name, "error", err)
		} else {
			defer server.Close()
		}
	}
	for maps.Equal(links, r.links()) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(r.Recheck):
		}
	}
}

// links gives the IPv4 address at which a listener is reached, by the index of each interface that has one.
func (r Responder) links() map[int]netip.Addr {
	links := map[int]netip.Addr{}
	devices, _ := net.Interfaces() // with none, there is nobody to answer
	for _, device := range devices {
		const wanted = net.FlagRunning | net.FlagMulticast
		if device.Flags&(wanted|net.FlagLoopback) != wanted {
			continue
		}
		if address, ok := r.reachedAt(device); ok {
			links[device.Index] = address
		}
	}
	return links
}

func (r Responder) reachedAt(device net.Interface) (netip.Addr, bool) {
	networks, _ := device.Addrs() // it has just gone
	for _, network := range networks {
		prefix, _ := netip.ParsePrefix(network.String())
		for _, listener := range r.Listeners {
			if prefix.Addr().Is4() && (listener.IsUnspecified() || listener == prefix.Addr()) {
				return prefix.Addr(), true
			}
		}
	}
	return netip.Addr{}, false
}

func (r Responder) start(links map[int]netip.Addr) (*mdns.Conn, error) {
	options := []mdns.ServerOption{mdns.WithLocalNames(r.Name), mdns.WithRecordTypes(dnsmessage.TypeA), mdns.WithCacheRefresh(false)}
	var devices []net.Interface
	for index, address := range links {
		device, err := net.InterfaceByIndex(index)
		if err != nil {
			return nil, err
		}
		devices = append(devices, *device)
		if len(links) == 1 {
			// Left alone, the library gives the interface's first address, where nothing may listen.
			options = append(options, mdns.WithLocalAddress(address.AsSlice()))
		}
	}
	// A multicast address makes Go share the port, as with Avahi.
	socket, err := net.ListenPacket("udp4", mdns.DefaultAddressIPv4)
	if err != nil {
		return nil, err
	}
	server, err := mdns.NewServer(ipv4.NewPacketConn(socket), nil, append(options, mdns.WithInterfaces(devices...))...)
	if err != nil {
		_ = socket.Close()
	}
	return server, err
}
