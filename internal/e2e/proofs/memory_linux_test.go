package proofs

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

const (
	crowd = 40
	// maxPeakMiB is well below what the crowd's messages take if all are read at once.
	maxPeakMiB = 170
)

// largestBatch is nearly 4 MiB, and ends with a tag of the sender's own.
func largestBatch(sender int) string {
	filler := `{"tag":"AA","present":true,"note":"` + strings.Repeat("x", 2000) + `"},`
	return fmt.Sprintf(`[%s{"tag":"BB%02d","present":true}]`, strings.Repeat(filler, 2000), sender)
}

// crowdOfReaders declares the readers r0, r1 and so on.
func crowdOfReaders(more string) (config string) {
	for n := range crowd {
		config += fmt.Sprintf("[[reader]]\nname = \"r%d\"\nprofile = \"generic-presence\"\n%s\n", n, more)
	}
	return config
}

func sendAtOnce(shop *testrig.Appliance, send func(sender int, batch string)) {
	var sending sync.WaitGroup
	for n := range crowd {
		batch := largestBatch(n)
		sending.Go(func() { send(n, batch) })
	}
	sending.Wait()
	shop.Expect(events.Appeared, crowd+1)
	shop.RequirePeakBelow(maxPeakMiB)
}

func publishAtOnce(t *testing.T, shop *testrig.Appliance, port int) {
	var devices []*testrig.Publisher
	for range crowd {
		devices = append(devices, testrig.NewPublisher(t, port))
	}
	sendAtOnce(shop, func(n int, batch string) {
		devices[n].Publish(fmt.Sprintf("readers/r%d/data", n), 1, false, batch)
	})
}

func TestACrowdOfTheLargestMessagesTakesBoundedMemory(t *testing.T) {
	t.Run("the built-in broker", func(t *testing.T) {
		shop := testrig.Serve(t, crowdOfReaders(""))
		publishAtOnce(t, shop, shop.BrokerPort)
	})
	t.Run("the store's broker", func(t *testing.T) {
		broker := testrig.StartMosquitto(t, "log_type subscribe")
		shop := testrig.Serve(t, crowdOfReaders(fmt.Sprintf("url = %q", broker.URL())))
		broker.Await("the readers subscribe", func() bool { return strings.Count(broker.Log(), "readers/r") >= crowd })
		publishAtOnce(t, shop, broker.Port)
	})
	t.Run("webhooks", func(t *testing.T) {
		const password = "a-password-for-webhooks"
		shop := testrig.Serve(t, crowdOfReaders(fmt.Sprintf("webhook = true\npassword = %q", password)))
		sendAtOnce(shop, func(n int, batch string) {
			address := shop.URL(fmt.Sprintf("/api/v1/readers/r%d/webhook?token=%s", n, password))
			answer, err := http.Post(address, "application/json", strings.NewReader(batch))
			if assert.NoError(t, err) {
				assert.Equal(t, http.StatusOK, answer.StatusCode)
				answer.Body.Close()
			}
		})
	})
}
