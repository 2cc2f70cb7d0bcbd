package app_test

import (
	"context"
	"log/slog"
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/app"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
)

func TestATakenDefaultBrokerPortIsAWarningUntilItIsFree(t *testing.T) {
	port := testrig.FreePort(t)
	squatter, err := net.Listen("tcp", testrig.Address(port))
	require.NoError(t, err)
	file := config.Default()
	file.DataDir = t.TempDir()
	file.Listen = "127.0.0.1:0"
	file.Broker.Listen = testrig.Address(port)
	appliance, err := app.Open(t.Context(), file, app.Options{Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- appliance.Serve(ctx, func(string) {}) }()

	testrig.WaitFor(t, "the warning shows", func() bool { return len(appliance.Devices.Warnings(t.Context())) == 1 })
	require.NoError(t, squatter.Close())
	testrig.WaitFor(t, "the broker listens", func() bool { return appliance.Devices.BrokerAddress() != nil })
	require.Empty(t, appliance.Devices.Warnings(t.Context()))
	stop()
	require.NoError(t, <-served)
	require.NoError(t, appliance.Close())
}

func TestATakenPortThatTheConfigNamesStopsServeWithItsLine(t *testing.T) {
	shop := testrig.NewAppliance(t, "")
	for port, want := range map[int]string{shop.Port: "shelfd.toml:3: listen: ", shop.BrokerPort: "shelfd.toml:4: broker.listen: "} {
		squatter, err := net.Listen("tcp", testrig.Address(port))
		require.NoError(t, err)
		_, stderr, status := shop.Try("serve")
		require.Equal(t, 1, status)
		require.Contains(t, stderr, want)
		require.NoError(t, squatter.Close())
	}
}
