package bench

import (
	"math"
	"os"
	"strconv"
	"strings"
	"time"
)

// meter counts time and processor time from its start.
type meter struct {
	began time.Time
	cpu   time.Duration
}

func startMeter() meter { return meter{time.Now(), cpuTime()} }

func (m meter) elapsed() time.Duration { return time.Since(m.began) }

func (m meter) perSecond(count int) float64 { return float64(count) / m.elapsed().Seconds() }

func (m meter) cpuUsed() time.Duration { return cpuTime() - m.cpu }

// cpuPercent is in percent of one core.
func (m meter) cpuPercent() float64 { return 100 * m.cpuUsed().Seconds() / m.elapsed().Seconds() }

func inMS(d time.Duration) float64 { return d.Seconds() * 1e3 }

func lossPercent(rate, without float64) float64 { return 100 * (1 - rate/without) }

// bytesWritten is what this process has sent to disks, or NaN where the system does not tell.
func bytesWritten() float64 {
	text, _ := os.ReadFile("/proc/self/io") // no text gives no number
	_, rest, _ := strings.Cut(string(text), "\nwrite_bytes: ")
	digits, _, _ := strings.Cut(rest, "\n")
	if count, err := strconv.ParseFloat(digits, 64); err == nil {
		return count
	}
	return math.NaN()
}
