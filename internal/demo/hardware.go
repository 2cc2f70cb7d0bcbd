package demo

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"sync"
	"sync/atomic"

	mochi "github.com/mochi-mqtt/server/v2"
	"github.com/mochi-mqtt/server/v2/packets"

	"shelfd/internal/config"
	"shelfd/internal/demo/shop"
	"shelfd/readers/sim"
)

// The readers, as store.toml names them.
const (
	// frontReader publishes to the appliance's own broker, and wallReader to one that the appliance subscribes to.
	frontReader = "front"
	wallReader  = "wall"
	// audioReader is the one that a visitor unplugs.
	audioReader = "audio"
	scaleReader = "scale"
)

// hardware is the store's simulated devices.
type hardware struct {
	shop    *shop.Shop
	readers []config.Reader
	broker  net.Listener
	// module is nil where there is no pseudo-terminal. An MQTT reader then stands in.
	module *sim.Serial

	plugging  sync.Mutex
	unplugged atomic.Bool
}

func openHardware(s *shop.Shop, dir string) (*hardware, error) {
	broker, err := openBroker()
	if err != nil {
		return nil, fmt.Errorf("start the simulated store's broker: %w", err)
	}
	h := &hardware{shop: s, broker: broker}
	audio := config.Reader{Name: audioReader, Profile: "impinj-r700"}
	if module, err := sim.NewSerial("m100", filepath.Join(dir, "uhf")); err == nil {
		module.SetField(func() []sim.SerialTag { return inventory(s, audioReader) })
		h.module = module
		audio = config.Reader{Name: audioReader, Profile: "m100", URL: config.URL(module.URL()), Region: "eu"}
	}
	storeBroker := config.URL("mqtt://" + broker.Addr().String())
	h.readers = []config.Reader{
		{Name: frontReader, Profile: "impinj-r700"},
		{Name: wallReader, Profile: "impinj-r700", URL: storeBroker, Topic: "readers/" + wallReader + "/#"},
		audio,
		{Name: scaleReader, Profile: "generic-weight"},
	}
	return h, nil
}

// openBroker accepts connections itself, because mochi's listeners can deadlock on closing.
func openBroker() (net.Listener, error) {
	server := mochi.New(&mochi.Options{Logger: slog.New(slog.DiscardHandler)})
	if err := server.AddHook(&admitAll{}, nil); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			go func() { _ = server.EstablishConnection("store", socket) }() // ends when the client leaves
		}
	}()
	return listener, nil
}

// admitAll lets any client of the loopback broker in. Mochi's own such hook would link in a YAML parser.
type admitAll struct{ mochi.HookBase }

func (*admitAll) Provides(event byte) bool {
	return event == mochi.OnConnectAuthenticate || event == mochi.OnACLCheck
}
func (*admitAll) OnConnectAuthenticate(*mochi.Client, packets.Packet) bool { return true }
func (*admitAll) OnACLCheck(*mochi.Client, string, bool) bool              { return true }

// run keeps the MQTT devices talking until ctx ends.
func (h *hardware) run(ctx context.Context, applianceBroker func() *net.TCPAddr) {
	builtIn := func() string {
		if address := applianceBroker(); address != nil {
			return address.String()
		}
		return ""
	}
	always := func() bool { return true }
	devices := []publisher{
		r700(h.shop, frontReader, builtIn, always),
		r700(h.shop, wallReader, h.broker.Addr().String, always),
		scale(h.shop, builtIn),
	}
	if h.module == nil {
		devices = append(devices, r700(h.shop, audioReader, builtIn, func() bool { return !h.unplugged.Load() }))
	}
	var running sync.WaitGroup
	for _, device := range devices {
		running.Go(func() { device.run(ctx) })
	}
	running.Wait()
}

func (h *hardware) plug(in bool) error {
	h.plugging.Lock()
	defer h.plugging.Unlock()
	if h.module != nil && !in {
		h.module.Unplug()
	} else if h.module != nil {
		if err := h.module.Plug(); err != nil {
			return err
		}
	}
	h.unplugged.Store(!in)
	return nil
}

func (h *hardware) close() {
	_ = h.plug(false) // only plugging in can fail
	_ = h.broker.Close()
}
