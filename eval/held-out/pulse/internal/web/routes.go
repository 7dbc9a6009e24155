package web

import (
	"crypto/subtle"
	"fmt"
	"html"
	"net/http"

	"example.com/pulse/internal/history"
	"example.com/pulse/internal/probe"
)

func Routes(store *history.Store, token string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", statusPage(store))
	mux.Handle("GET /metrics", guarded(token, exposition(store)))
	return mux
}

// guarded compares the bearer token in constant time.
func guarded(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			http.Error(w, "unauthorized", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func statusPage(store *history.Store) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		store.Each(func(target string, results []probe.Result) {
			fmt.Fprintf(w, "<p>%s: %.2f%%</p>\n", html.EscapeString(target), history.Availability(results))
		})
	}
}

// exposition writes Prometheus's text format.
func exposition(store *history.Store) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		store.Each(func(target string, results []probe.Result) {
			fmt.Fprintf(w, "pulse_latency_seconds{target=%q} %f\n", target, history.Quantile(results, 0.95).Seconds())
		})
	}
}
