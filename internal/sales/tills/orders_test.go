package tills

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/sales/tills/pos"
	"shelfd/internal/sales/tills/tilltest"
)

type step = tilltest.Step

func TestSalesRefundsAndCancellationsCountOnce(t *testing.T) {
	forEachVendor(t, func(t *testing.T, r *rig) {
		r.syncProducts()
		r.expect()
		first := r.Open(step{Sold: []tilltest.Line{{Product: tea, Quantity: 3}, {Product: jam, Quantity: 1}, {Product: mug, Quantity: 1}}})
		second := r.Open(step{Sold: units(2, jam)})
		r.Open(step{Sold: units(9, tea), Location: tilltest.Harbour})
		r.Cancel(r.Open(step{Sold: units(7, tea)}))
		r.expect("1 Jam", "1 Mug", "2 Jam", "3 Tea")
		r.expect()

		// Two refunds of one sale within a minute have one id in an export.
		r.Amend(first, step{Returned: units(1, tea)})
		r.Amend(first, step{Returned: units(1, tea)})
		r.Cancel(second)
		r.expect("-1 Tea", "-1 Tea", "-2 Jam")
		r.restart()
		r.expect()
		r.expect()
		require.False(t, r.tills.Statuses()[0].LastSale.IsZero())

		files, err := filepath.Glob(r.archive.Path() + "*")
		require.NoError(t, err)
		for _, file := range files {
			stored, err := os.ReadFile(file)
			require.NoError(t, err)
			require.NotContains(t, string(stored), tilltest.Customer)
		}
	})
}

func TestAnExchangeSellsItsGoodsWhenItIsMade(t *testing.T) {
	forEachVendor(t, func(t *testing.T, r *rig) {
		order := r.Open(step{Sold: units(1, tea)})
		r.expect("1 Tea")
		r.Skip(48 * time.Hour)
		r.Amend(order, step{Returned: units(1, tea), Sold: units(1, jam)})
		require.NoError(t, r.orders.poll(t.Context()))
		for _, sale := range r.sold {
			require.Greater(t, time.Until(sale.Time), 47*time.Hour)
		}
		require.Equal(t, []string{"-1 Tea", "1 Jam"}, r.news())
	})
}

func TestARefundCountsWhereTheGoodsCameBack(t *testing.T) {
	forEachVendor(t, func(_ *testing.T, r *rig) {
		r.Amend(r.Open(step{Sold: units(1, tea), Location: tilltest.Harbour}), step{Returned: units(1, tea)})
		r.Amend(r.Open(step{Sold: units(1, jam)}), step{Returned: units(1, jam), Location: tilltest.Harbour})
		r.expect("-1 Tea", "1 Jam")
	})
}

func TestALateOrderCountsAtItsOwnTime(t *testing.T) {
	forEachVendor(t, func(t *testing.T, r *rig) {
		r.Open(step{Sold: units(1, jam)})
		r.expect("1 Jam")
		rungUp := time.Now().Add(-70 * time.Hour).Truncate(time.Second)
		r.Open(step{Sold: units(1, tea), Time: rungUp})
		require.NoError(t, r.orders.poll(t.Context()))
		require.Len(t, r.sold, 1)
		require.True(t, rungUp.Equal(r.sold[0].Time))
	})
}

func TestTheSweepFindsAnOrderThatWasListedLate(t *testing.T) {
	forEachVendor(t, func(_ *testing.T, r *rig) {
		r.expect()
		r.Skip(2 * time.Hour)
		r.Open(step{Sold: units(1, jam)})
		r.expect("1 Jam")
		r.Skip(-time.Hour)
		r.Open(step{Sold: units(1, tea)})
		r.Skip(time.Hour)
		r.expect()
		r.orders.sweepAt = time.Now()
		r.expect("1 Tea")
	})
}

func TestANewTillBeginsWithTheVendorsDay(t *testing.T) {
	for _, wrongBy := range []time.Duration{-400 * 24 * time.Hour, 400 * 24 * time.Hour} {
		t.Run(fmt.Sprint(wrongBy), func(t *testing.T) {
			forEachVendor(t, func(_ *testing.T, r *rig) {
				r.Skip(wrongBy - 48*time.Hour)
				r.Open(step{Sold: units(1, jam)})
				r.Skip(48 * time.Hour)
				r.Open(step{Sold: units(1, tea)})
				r.expect("1 Tea")
				r.expect()
			})
		})
	}
}

func TestALongOutageIsCaughtUpWhicheverRequestFails(t *testing.T) {
	forEachVendor(t, func(t *testing.T, r *rig) {
		r.expect()
		var want []string
		for n := 1; n <= 7; n++ {
			r.Skip(24 * time.Hour)
			r.Open(step{Sold: units(n, tea)})
			want = append(want, fmt.Sprint(n, " Tea"))
		}
		for allowed := 0; ; allowed++ {
			left := allowed
			r.Trouble(func(w http.ResponseWriter, _ *http.Request) bool {
				left--
				if left < 0 {
					w.WriteHeader(http.StatusBadGateway)
				}
				return left < 0
			})
			r.restart()
			err := r.orders.poll(t.Context())
			if err == nil {
				break
			}
			require.True(t, fault.HasCode(err, pos.CodeBusy), err)
		}
		require.Equal(t, want, r.news())
	})
}

func TestAQuietTillIsAskedOnceAPoll(t *testing.T) {
	forEachVendor(t, func(t *testing.T, r *rig) {
		r.Open(step{Sold: units(1, tea)})
		r.Skip(time.Minute)
		r.expect("1 Tea")
		before := r.Requests()
		r.expect()
		require.Equal(t, before+1, r.Requests())
	})
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	forEachVendor(t, func(t *testing.T, r *rig) {
		r.expect()
		r.Open(step{Sold: units(1, tea)})
		limited := false
		r.Trouble(func(w http.ResponseWriter, _ *http.Request) bool {
			if limited {
				return false
			}
			limited = true
			if r.till.Kind == config.Square {
				w.WriteHeader(http.StatusTooManyRequests)
			}
			_, _ = fmt.Fprint(w, `{"errors":[{"message":"Throttled","extensions":{"code":"THROTTLED"}}]}`)
			return true
		})
		r.expect("1 Tea")

		r.Trouble(func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("Retry-After", "120.0")
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		})
		require.Equal(t, 2*time.Minute, fault.From(r.orders.poll(t.Context())).RetryAfter)
	})
}

func TestShopifysTokenIsRenewed(t *testing.T) {
	r := newRig(t, config.Shopify)
	r.expect()
	r.ExpireTokens()
	r.Open(step{Sold: units(1, tea)})
	r.expect("1 Tea")
}

func TestAnotherShopifyStoreMayUseTheSameOrderNames(t *testing.T) {
	r := newRig(t, config.Shopify)
	ids := func(ref string) string {
		receipt := pos.Receipt{Ref: ref}
		receipt.ID = "#1001"
		receipts, err := giveIDs(t.Context(), r.archive, config.Shopify, []pos.Receipt{receipt})
		require.NoError(t, err)
		return receipts[0].ID
	}
	require.Equal(t, []string{"#1001", "#1001/Order-2", "#1001", "#1001/Order-2"},
		[]string{ids("Order-1"), ids("Order-2"), ids("Order-1"), ids("Order-2")})
}

func TestAReceiptCountsOnceFromTheTillAndFromItsExport(t *testing.T) {
	for _, first := range []string{"till", "file"} {
		t.Run(first, func(t *testing.T) {
			forEachVendor(t, func(t *testing.T, r *rig) {
				r.syncProducts()
				sold := time.Now().UTC().Add(-2 * time.Hour).Truncate(time.Second)
				refunded := sold.Add(time.Hour)
				r.Amend(r.Open(step{Sold: units(2, jam), Time: sold}), step{Returned: units(2, jam), Time: refunded})
				export := "Name,Financial Status,Created at,Lineitem quantity,Lineitem name,Lineitem sku\n" +
					"#1001,refunded," + sold.Format("2006-01-02 15:04:05 -0700") + ",2,Jam,JAM\n"
				if r.till.Kind == config.Square {
					export = "Date,Time,Item,Qty,Price Point Name,SKU,Transaction ID,Event Type\n" +
						refunded.Format("2006-01-02,15:04:05") + ",Jam,-2,Regular,JAM,O1001,Refund\n" +
						sold.Format("2006-01-02,15:04:05") + ",Jam,2,Regular,JAM,O1001,Payment\n"
				}
				if first == "file" {
					r.importSales(export)
				}
				r.expect("-2 Jam", "2 Jam")
				r.importSales(export)
				require.Empty(t, r.news())
			})
		})
	}
}

func TestEachFaultHasItsFixAndNoSecret(t *testing.T) {
	forEachVendor(t, func(t *testing.T, r *rig) {
		r.expect()
		elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
		defer elsewhere.Close()
		secret := string(r.till.Token + r.till.ClientSecret)
		echo := fmt.Sprintf(`{"errors":[{"detail":%q,"message":%[1]q}]}`, secret)
		for _, trouble := range []struct {
			status     int
			body, code string
		}{
			{http.StatusUnauthorized, echo, pos.CodeCredentials},
			{http.StatusPaymentRequired, "", pos.CodeAccount},
			{http.StatusServiceUnavailable, "<html>", pos.CodeBusy},
			{http.StatusTemporaryRedirect, "", pos.CodeAddress},
			{http.StatusOK, "<html>Sign in to the Wi-Fi", pos.CodeAddress},
			{http.StatusOK, `{"orders":[{"id":"O1"`, pos.CodeAddress},
		} {
			r.Trouble(func(w http.ResponseWriter, _ *http.Request) bool {
				w.Header().Set("Location", elsewhere.URL)
				w.WriteHeader(trouble.status)
				_, _ = fmt.Fprint(w, trouble.body)
				return true
			})
			found := fault.From(r.orders.poll(t.Context()))
			require.Equal(t, trouble.code, found.Code, found)
			require.NotEmpty(t, found.Fix)
			require.NotContains(t, found.Error(), secret)
		}
	})
}

func TestAnOnlineOrderCountsWhenItsGoodsLeaveThisLocation(t *testing.T) {
	forEachVendor(t, func(t *testing.T, r *rig) {
		r.syncProducts()
		here := r.Open(step{Online: true, Sold: slices.Concat(units(2, tea), units(1, jam), units(1, mug))})
		r.Send(r.Open(step{Online: true, Location: tilltest.Harbour, Sold: units(5, tea)}))
		r.Amend(r.Open(step{Online: true, Sold: units(3, jam)}), step{Returned: units(3, jam)})
		r.expect()
		r.Send(here)
		r.expect("1 Jam", "1 Mug", "2 Tea")
		r.restart()
		r.expect()
		r.Amend(here, step{Returned: units(1, tea)})
		r.expect("-1 Tea")
	})
}
