package twophase

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

// A branch's id is shelfd.SITE.EPOCH.TOKEN.PARTICIPANT, within MySQL's 64 bytes.
// The transaction's id leaves out PARTICIPANT.
const (
	maxSiteBytes = 26
	tokenLength  = 10
)

var (
	branchPattern = regexp.MustCompile(`^(shelfd\.([\w-]+)\.(\w+)\.\w+)\.(\w+)$`)
	unsafeInID    = regexp.MustCompile(`[^\w-]`)
)

type branchID struct{ whole, tx, site, epoch, participant string }

func parseBranch(id string) (branchID, bool) {
	parts := branchPattern.FindStringSubmatch(id)
	if parts == nil {
		return branchID{}, false
	}
	return branchID{parts[0], parts[1], parts[2], parts[3], parts[4]}, true
}

func newTx(site, epoch string) string {
	return "shelfd." + site + "." + epoch + "." + strings.ToLower(rand.Text()[:tokenLength])
}

func branchOf(tx, destination string) string { return tx + "." + digest(destination) }

// siteLabel is the site's name if that fits an id, or else its start and a digest.
func siteLabel(site string) string {
	safe := unsafeInID.ReplaceAllString(site, "")
	if safe == site && site != "" && len(site) <= maxSiteBytes {
		return site
	}
	suffix := "-" + digest(site)
	return safe[:min(len(safe), maxSiteBytes-len(suffix))] + suffix
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:4])
}
