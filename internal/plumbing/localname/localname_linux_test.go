package localname

import (
	"context"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"shelfd/internal/e2e/testrig"
)

// isolated runs the test again in a network namespace, so that no packet reaches a real network. It is true there.
func isolated(t *testing.T) bool {
	t.Helper()
	const mark = "SHELFD_TEST_ISOLATED"
	if os.Getenv(mark) != "" {
		ip(t, "link set lo up", "link add shop type veth peer name switch", "link set shop up", "link set switch up")
		return true
	}
	testrig.Program(t, "ip")
	unshare := testrig.Program(t, "unshare")
	if err := exec.Command(unshare, "--map-root-user", "--net", "true").Run(); err != nil && os.Getenv("CI") == "" {
		t.Skip("this user may not make a network namespace")
	}
	command := exec.Command(unshare, "--map-root-user", "--net", os.Args[0], "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), mark+"=yes")
	output, err := command.CombinedOutput()
	require.NoError(t, err, string(output))
	return false
}

func ip(t *testing.T, calls ...string) {
	t.Helper()
	for _, call := range calls {
		output, err := exec.Command("ip", strings.Fields(call)...).CombinedOutput()
		require.NoError(t, err, string(output))
	}
}

func responder(listener string) Responder {
	return Responder{"box.local", []netip.Addr{netip.MustParseAddr(listener)}, 10 * time.Millisecond, slog.Default()}
}

// resolve asks once from an address, and gives the answer, if one comes soon.
func resolve(t *testing.T, from string) string {
	t.Helper()
	socket, err := net.ListenPacket("udp4", from+":0")
	require.NoError(t, err)
	defer socket.Close()
	message := dnsmessage.Message{Questions: []dnsmessage.Question{
		{Name: dnsmessage.MustNewName("Box.local."), Type: dnsmessage.TypeA, Class: dnsmessage.ClassINET},
	}}
	question, err := message.Pack()
	require.NoError(t, err)
	_, err = socket.WriteTo(question, &net.UDPAddr{IP: net.IPv4(224, 0, 0, 251), Port: 5353})
	require.NoError(t, err)
	require.NoError(t, socket.SetDeadline(time.Now().Add(300*time.Millisecond)))
	answer := make([]byte, 1500)
	size, _, err := socket.ReadFrom(answer)
	if err != nil {
		return ""
	}
	require.NoError(t, message.Unpack(answer[:size]))
	return netip.AddrFrom4(message.Answers[0].Body.(*dnsmessage.AResource).A).String()
}

func awaitAnswer(t *testing.T, address string) {
	t.Helper()
	testrig.WaitFor(t, "the answer "+address, func() bool { return resolve(t, address) == address })
}

func TestTheNameFollowsAnAddressThatComesLateAndChanges(t *testing.T) {
	if !isolated(t) {
		return
	}
	go func() { _ = responder("::").Run(t.Context()) }()
	ip(t, "address add 192.0.2.7/24 dev shop")
	awaitAnswer(t, "192.0.2.7")
	ip(t, "address flush dev shop", "address add 192.0.2.8/24 dev shop")
	awaitAnswer(t, "192.0.2.8")
}

func TestTheNameLeadsToTheAddressThatIsListenedOn(t *testing.T) {
	if !isolated(t) {
		return
	}
	ip(t, "address add 192.0.2.7/24 dev shop", "address add 192.0.2.8/24 dev shop")
	go func() { _ = responder("192.0.2.8").Run(t.Context()) }()
	awaitAnswer(t, "192.0.2.8")
}

func TestALoopbackListenerStaysSilent(t *testing.T) {
	if !isolated(t) {
		return
	}
	ip(t, "address add 192.0.2.7/24 dev shop")
	testrig.WaitFor(t, "the link", func() bool { return len(responder("0.0.0.0").links()) == 1 })
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	for _, loopback := range []string{"127.0.0.1", "::1"} {
		require.Empty(t, responder(loopback).links())
		go func() { _ = responder(loopback).Run(ctx) }()
	}
	require.Empty(t, resolve(t, "192.0.2.7"))
}
