package readers_test

import (
	"encoding/hex"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/readers"
	"shelfd/readers/internal/llrp"
	"shelfd/readers/sim"
)

const llrpTag = "300833B2DDD9014000000001"

func newLLRP(t *testing.T, options sim.LLRPOptions) (*sim.LLRP, readers.Spec) {
	reader, err := sim.NewLLRP(options)
	require.NoError(t, err)
	t.Cleanup(reader.Close)
	spec := networkSpec(t, "llrp", reader.URL())
	spec.Region, spec.Profile.BeatEvery.Duration = "us", 300*time.Millisecond
	return reader, spec
}

func TestLLRPReadsSurvivesARebootAndStopsTheRadio(t *testing.T) {
	t.Parallel()
	reader, spec := newLLRP(t, sim.LLRPOptions{})
	reader.Put(llrpTag, 2)
	rig := startNetwork(t, spec)
	read := rig.await(events.ReadSeen, 2)[1]
	require.Equal(t, llrpTag, read.Tag)
	require.Equal(t, 2, read.Antenna)
	require.Equal(t, -53.0, read.RSSI)
	require.Contains(t, rig.Statuses()[0].Device, "firmware 7.6.1")

	reader.SetCable(3, false)
	require.Equal(t, "Antenna 3 is disconnected.", rig.awaitCode("antenna_disconnected").Message)
	reader.SetCable(3, true)
	rig.await(events.ReadAntennaUp, 1)
	require.Empty(t, rig.Statuses()[0].Warnings)

	reader.Reboot()
	rig.await(events.ReadLost, 1)
	rig.awaitMore(events.ReadSeen)
	rig.Close()
	require.False(t, reader.Reading())
}

func TestLLRPUsesImpinjExtensionsOnlyWhereTheyWork(t *testing.T) {
	t.Parallel()
	reader, spec := newLLRP(t, sim.LLRPOptions{Impinj: true})
	reader.Put(llrpTag, 1)
	read := startNetwork(t, spec).await(events.ReadSeen, 1)[0]
	require.Equal(t, -53.5, read.RSSI)
	require.InDelta(t, math.Pi/2, read.Phase, 1e-9)

	reader, spec = newLLRP(t, sim.LLRPOptions{Impinj: true, Refuse: map[int]string{llrp.CustomMessage: "not licensed"}})
	reader.Put(llrpTag, 1)
	require.False(t, startNetwork(t, spec).await(events.ReadSeen, 1)[0].HasPhase)
}

func TestLLRPGivesPhaseCarrierAndTime(t *testing.T) {
	t.Parallel()
	for _, impinj := range []bool{true, false} {
		reader, spec := newLLRP(t, sim.LLRPOptions{Impinj: impinj, European: true})
		spec.Region = "eu"
		reader.Put(llrpTag, 2)
		reads := startNetwork(t, spec).await(events.ReadSeen, 2)
		require.InDelta(t, math.Pi/2, reads[0].Phase, 1e-9)
		require.Equal(t, 2, reads[0].Channel)
		require.Equal(t, 866.3, reads[0].FreqMHz)
		require.Greater(t, reads[1].DeviceTime, reads[0].DeviceTime)
	}
}

func TestLLRPDeletesAnEarlierClientsWriteBeforeItReads(t *testing.T) {
	t.Parallel()
	reader, spec := newLLRP(t, sim.LLRPOptions{LeftoverWrite: "DEAD"})
	reader.Put(llrpTag, 1)
	require.Equal(t, llrpTag, startNetwork(t, spec).await(events.ReadSeen, 2)[1].Tag)
}

func TestLLRPNamesEachPortToAReaderThatRefusesPortZero(t *testing.T) {
	t.Parallel()
	for _, antennas := range [][]int{nil, {3}} {
		reader, spec := newLLRP(t, sim.LLRPOptions{RefusesPortZero: true})
		spec.Antennas = antennas
		reader.Put(llrpTag, 3)
		read := startNetwork(t, spec).await(events.ReadSeen, 1)[0]
		require.Equal(t, 3, read.Antenna)
		require.True(t, read.HasPhase)
	}
}

func TestLLRPRepeatsARestingTagInAnyChosenSession(t *testing.T) {
	t.Parallel()
	const singulation = "\x01\x50\x00\x0B"
	for impinj, sessionBits := range map[bool]string{true: "\x80", false: "\x00"} {
		reader, spec := newLLRP(t, sim.LLRPOptions{Impinj: impinj})
		spec.Profile.Inventory.Session = new(2)
		reader.Put(llrpTag, 1)
		startNetwork(t, spec).await(events.ReadSeen, 3)
		require.Contains(t, string(slices.Concat(reader.Received()...)), singulation+sessionBits)
	}
}

func TestLLRPWaitsForAReaderThatHasAnotherClient(t *testing.T) {
	t.Parallel()
	_, spec := newLLRP(t, sim.LLRPOptions{})
	first := startNetwork(t, spec)
	first.await(events.ReadAlive, 1)
	second := startNetwork(t, spec)
	second.awaitCode("in_use")
	first.awaitMore(events.ReadAlive)
	require.Empty(t, first.readsOf("r", events.ReadLost), "another's attempt is no reason to hang up")
	first.Close()
	second.await(events.ReadAlive, 1)
}

func TestLLRPShowsWhyTheReaderRefusedItsSettings(t *testing.T) {
	t.Parallel()
	_, spec := newLLRP(t, sim.LLRPOptions{Refuse: map[int]string{llrp.AddROSpec: "hop table 1 is not valid"}})
	rig := startNetwork(t, spec)
	require.Contains(t, rig.awaitCode("refused").Message, "hop table 1 is not valid (status 201)")
	require.Empty(t, rig.readsOf("r", events.ReadAlive))
}

func TestLLRPTellsAnEmptyShelfFromADeadConnection(t *testing.T) {
	t.Parallel()
	reader, spec := newLLRP(t, sim.LLRPOptions{})
	rig := startNetwork(t, spec)
	rig.await(events.ReadAlive, 8)
	require.Empty(t, rig.readsOf("r", events.ReadLost))
	reader.Freeze(true)
	rig.awaitCode("silent")
	reader.Freeze(false)
	rig.awaitMore(events.ReadAlive)
}

// The published report is stamped 1 January 2000.
func TestLLRPFlagsAClockIn2000AndKeepsItsReads(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	rig := startNetwork(t, networkSpec(t, "llrp", "llrp://"+listener.Addr().String()))
	conn, err := listener.Accept()
	require.NoError(t, err)
	defer conn.Close()
	send := func(text string) {
		data, _ := hex.DecodeString(text)
		_, _ = conn.Write(data)
	}
	report := fmt.Sprintf("043d000000240000000100f0001a8d%s82%016x", llrpTag, int64(946694475207562))
	send("043f000000200000000000f600160081000c00000000da3c043d010000060000" + strings.Replace(report, "3008", "DEAD", 1))
	var framer llrp.Framer
	for buffer, started := make([]byte, 1024), false; !started; {
		n, err := conn.Read(buffer)
		require.NoError(t, err)
		framer.Feed(buffer[:n], func(request llrp.Message) {
			if started = request.Type == llrp.StartROSpec; request.Type != llrp.EnableReports {
				send(fmt.Sprintf("%04x00000012%08x011f000800000000", 0x400+request.Type+10, request.ID))
			}
		})
	}
	send(report)
	read := rig.await(events.ReadSeen, 1)[0]
	want := events.Read{Kind: events.ReadSeen, Tag: llrpTag, DeviceTime: 946694475207562 * time.Microsecond}
	require.Equal(t, want, read, "what the reader held from before is dropped")
	require.Contains(t, rig.awaitCode("clock_wrong").Message, "2000-01-01")
}

// wireshark returns tshark's reading of the messages, in lower case.
func wireshark(t *testing.T, messages [][]byte) string {
	tshark, text2pcap := testrig.Program(t, "tshark"), testrig.Program(t, "text2pcap")
	var dump strings.Builder
	for _, message := range messages {
		fmt.Fprintf(&dump, "0000 % x\n", message)
	}
	text, capture := filepath.Join(t.TempDir(), "sent.txt"), filepath.Join(t.TempDir(), "sent.pcap")
	require.NoError(t, os.WriteFile(text, []byte(dump.String()), 0o600))
	require.NoError(t, exec.Command(text2pcap, "-T", "40000,5084", text, capture).Run())
	decoded, err := exec.Command(tshark, "-n", "-r", capture, "-O", "llrp").Output()
	require.NoError(t, err)
	shown := strings.ToLower(string(decoded))
	require.NotContains(t, shown, "expert info")
	require.NotContains(t, shown, "malformed")
	return shown
}

func TestWiresharkUnderstandsAllThatWeSend(t *testing.T) {
	t.Parallel()
	var sent [][]byte
	for _, options := range []sim.LLRPOptions{{}, {Impinj: true}, {Refuse: map[int]string{llrp.GetCapabilities: "no"}}} {
		reader, spec := newLLRP(t, options)
		if options.Impinj {
			spec.Antennas = []int{1, 3}
		} else if options.Refuse != nil {
			spec.PowerDBm = 20
		}
		rig := startNetwork(t, spec)
		rig.await(events.ReadAlive, 2)
		rig.Close()
		sent = append(sent, reader.Received()...)
	}
	shown := wireshark(t, sent)
	for _, want := range []string{
		"get reader capabilities", "get reader config", "set reader config", "delete rospec",
		"delete accessspec", "enable events and reports", "add rospec",
		"enable rospec", "start rospec", "keepalive ack",
		"close connection", "enable extensions", "dual target", "antenna id: 3",
	} {
		require.Contains(t, shown, want)
	}
	require.NotContains(t, shown, "rf transmitter", "none is sent without both a chosen power and the reader's tables")
}

// The simulator's answers are decoded too, so that it and the client cannot share a mistake.
func TestWiresharkAgreesOnCapabilitiesAndPower(t *testing.T) {
	t.Parallel()
	var messages [][]byte
	for region, options := range map[string]sim.LLRPOptions{"us": {}, "eu": {European: true}} {
		reader, spec := newLLRP(t, options)
		spec.Region, spec.PowerDBm = region, 20
		rig := startNetwork(t, spec)
		rig.await(events.ReadAlive, 1)
		rig.Close()
		messages = slices.Concat(messages, reader.Received(), reader.Answers())
	}
	shown := wireshark(t, messages)
	for _, want := range []string{
		"us fcc part 15", "etsi 302 208", "country code: 840", "transmit power value: 3000", "hopping: yes", "frequency: 902750",
		"frequency: 865700", "requested configuration: antenna configuration", "rf transmitter", "hop table id: 2", "channel index: 4", "transmit power value: 21\n",
	} {
		require.Contains(t, shown, want)
	}
}
