package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"

	"shelfd/internal/app"
	"shelfd/internal/config"
	"shelfd/store"
)

const anyLoopbackPort = "127.0.0.1:0"

// appliance is a whole shelfd in this process, which listens on loopback only.
type appliance struct {
	*app.App
	token  string
	client http.Client
	stop   func() error
}

// scratchConfig shares no port and no folder with an appliance that may be running on the box.
func scratchConfig(dir string) config.Config {
	file := config.Default()
	file.DataDir = dir
	file.Listen = anyLoopbackPort
	file.Broker.Listen = ""
	file.AutoProbe = false
	file.Backup.Keep = 0
	file.Archive.MaxSize.Bytes = math.MaxInt64 / 2
	return file
}

func (b *Bench) openAppliance(ctx context.Context, file config.Config, options app.Options) (_ *appliance, err error) {
	a := &appliance{
		token:  rand.Text(),
		client: http.Client{Transport: &http.Transport{}},
		stop:   func() error { return nil },
	}
	options.Log = b.Log
	options.Token = a.token
	options.Store, err = store.Open(file.DataDir, store.Options{Site: file.Site, FlushDelay: b.FlushDelay})
	if err != nil {
		return nil, err
	}
	a.App, err = app.Open(ctx, file, options)
	return a, err
}

// serve returns once the appliance listens.
func (a *appliance) serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	ready := make(chan struct{})
	ended := make(chan error, 1)
	go func() { ended <- a.Serve(ctx, func(string) { close(ready) }) }()
	select {
	case <-ready:
		a.stop = func() error { cancel(); return <-ended }
		return nil
	case err := <-ended:
		cancel()
		return err
	}
}

func (a *appliance) close() error {
	a.client.CloseIdleConnections()
	return errors.Join(a.stop(), a.Close())
}

func (a *appliance) stream(ctx context.Context, path string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+a.Ports.HTTP+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	response, err := a.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("%s answered %s", path, response.Status), response.Body.Close())
	}
	return response.Body, nil
}

func (a *appliance) get(ctx context.Context, path string) ([]byte, error) {
	body, err := a.stream(ctx, path)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}

// metric is the sum of a counter or gauge, or NaN if this system has none of that name.
func (a *appliance) metric(name string) float64 {
	families, _ := a.Metrics.Gather() // what was gathered still holds
	for _, family := range families {
		if family.GetName() == name {
			sum := 0.0
			for _, one := range family.GetMetric() {
				sum += one.GetCounter().GetValue() + one.GetGauge().GetValue()
			}
			return sum
		}
	}
	return math.NaN()
}
