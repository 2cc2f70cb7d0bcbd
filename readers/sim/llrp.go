package sim

import (
	"encoding/binary"
	"net"
	"slices"
	"sync"
	"time"

	"shelfd/readers/internal/llrp"
)

const llrpRound = 50 * time.Millisecond

// LLRPOptions gives a simulated LLRP reader its character.
type LLRPOptions struct {
	// Impinj makes it name that maker. Otherwise it is a Zebra. Each sends phase when asked in its maker's way.
	Impinj bool
	// Refuse maps a request's message type to the reason for which it is turned down.
	Refuse map[int]string
	// Ignore lists the message types that get no answer.
	Ignore []int
	// European gives it ETSI's four fixed channels. Otherwise it hops, under FCC rules.
	European bool
	// NamesNoRegion leaves its country and standard unspecified.
	NamesNoRegion bool
	// KeepsPower makes it accept a new power level and stay on the old.
	KeepsPower bool
	// RefusesPortZero makes it refuse an inventory that says 0 for all antennas, or leaves out their radio settings.
	RefusesPortZero bool
	// LeftoverWrite is an EPC, in hex, that an earlier client's AccessSpec writes to each tag that is read.
	LeftoverWrite string
}

// LLRP is a reader on a loopback port. Like a real one, it serves one client at a time.
type LLRP struct {
	options  LLRPOptions
	listener net.Listener
	running  sync.WaitGroup

	mu       sync.Mutex
	tags     map[string]int
	client   net.Conn
	frozen   bool
	received [][]byte
	answers  [][]byte
	// What the client has set up. An inventory outlives its client.
	extended, enabled, reading bool
	inventory                  *llrpInventory
	leftoverWrite              string
	keepalive                  time.Duration
	transmitters               [llrpPorts]LLRPTransmitter
}

// NewLLRP starts a reader with no tags.
func NewLLRP(options LLRPOptions) (*LLRP, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &LLRP{options: options, listener: listener, tags: map[string]int{}, leftoverWrite: options.LeftoverWrite}
	r.resetRadio()
	r.running.Go(r.accept)
	return r, nil
}

// URL is the reader's address as a config names it.
func (r *LLRP) URL() string { return "llrp://" + r.listener.Addr().String() }

// Put lays a tag, in hex, on an antenna.
func (r *LLRP) Put(tag string, antenna int) { r.locked(func() { r.tags[tag] = antenna }) }

// Take lifts a tag.
func (r *LLRP) Take(tag string) { r.locked(func() { delete(r.tags, tag) }) }

// Freeze makes the reader send nothing and keep its socket open, as a pulled cable does.
func (r *LLRP) Freeze(frozen bool) { r.locked(func() { r.frozen = frozen }) }

// SetCable tells the client that an antenna was connected or disconnected.
func (r *LLRP) SetCable(antenna int, connected bool) {
	state := []byte{0}
	if connected {
		state[0] = 1
	}
	r.locked(func() { r.notify(r.client, llrp.Parameter(llrp.AntennaEvent, state, llrp.U16(antenna))) })
}

// Reboot drops the client and forgets its settings.
func (r *LLRP) Reboot() {
	r.locked(func() {
		r.deleteInventory()
		r.resetRadio()
		if r.client != nil {
			_ = r.client.Close()
		}
	})
}

// Reading says whether the radio is on.
func (r *LLRP) Reading() (reading bool) {
	r.locked(func() { reading = r.reading })
	return reading
}

// Received returns the messages that clients have sent, up to the first thousand.
func (r *LLRP) Received() (messages [][]byte) {
	r.locked(func() { messages = slices.Clone(r.received) })
	return messages
}

// Answers returns the reader's responses, up to the first thousand.
func (r *LLRP) Answers() (messages [][]byte) {
	r.locked(func() { messages = slices.Clone(r.answers) })
	return messages
}

// Close stops the reader.
func (r *LLRP) Close() {
	_ = r.listener.Close()
	r.Reboot()
	r.running.Wait()
}

func (r *LLRP) locked(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work()
}

func (r *LLRP) accept() {
	const success, alreadyConnected, anotherTried = 0, 2, 4
	attempt := func(status int) []byte { return llrp.Parameter(llrp.ConnectionAttempt, llrp.U16(status)) }
	defer r.Reboot()
	for {
		conn, err := r.listener.Accept()
		if err != nil {
			return
		}
		r.locked(func() {
			if r.client != nil {
				r.notify(conn, attempt(alreadyConnected))
				r.notify(r.client, attempt(anotherTried))
				_ = conn.Close()
				return
			}
			r.client = conn
			r.extended = false
			r.keepalive = 0
			r.notify(conn, attempt(success))
			r.running.Go(func() { r.serve(conn) })
		})
	}
}

func (r *LLRP) serve(conn net.Conn) {
	gone := make(chan struct{})
	r.running.Go(func() { r.report(conn, gone) })
	defer close(gone)
	defer r.locked(func() { r.client = nil })
	defer conn.Close()
	var framer llrp.Framer
	for buffer := make([]byte, 4096); ; {
		n, err := conn.Read(buffer)
		if err != nil {
			return
		}
		r.locked(func() { framer.Feed(buffer[:n], r.answer) })
	}
}

func (r *LLRP) report(conn net.Conn, gone <-chan struct{}) {
	lastBeat := time.Now()
	ticker := time.NewTicker(llrpRound)
	defer ticker.Stop()
	for {
		select {
		case <-gone:
			return
		case <-ticker.C:
		}
		r.locked(func() {
			if r.keepalive > 0 && time.Since(lastBeat) >= r.keepalive {
				lastBeat = time.Now()
				r.send(conn, llrp.Message{Type: llrp.Keepalive, ID: 7})
			}
			if r.reading {
				r.round(conn)
			}
		})
	}
}

func (r *LLRP) notify(conn net.Conn, event []byte) {
	now := llrp.Parameter(llrp.UTCTimestamp, binary.BigEndian.AppendUint64(nil, uint64(time.Now().UnixMicro())))
	r.send(conn, llrp.Message{Type: llrp.EventNotification, Body: llrp.Parameter(llrp.EventData, now, event)})
}

func (r *LLRP) send(conn net.Conn, msg llrp.Message) {
	if conn != nil && !r.frozen {
		_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
		_, _ = conn.Write(msg.Bytes())
	}
}
