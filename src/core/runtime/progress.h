// Tells the user how far long work has come.
#pragma once

#include <chrono>
#include <functional>

namespace gpuvec {

// Where progress is shown. Only the outermost work uses it.
struct Display {
  std::function<void(double share, double seconds)> show;
  void (*clear)() noexcept;
  bool taken = false;
};

class Progress {
 public:
  explicit Progress(Display& display) : display_(display.taken ? nullptr : &display) {
    display.taken = true;
  }
  ~Progress() {
    if (display_ == nullptr) return;
    display_->taken = false;
    display_->clear();
  }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void reach(double share) {
    constexpr double seconds_between_updates = 0.25;
    const double seconds = std::chrono::duration<double>(Clock::now() - started_).count();
    if (display_ == nullptr || seconds < next_update_) return;
    next_update_ = seconds + seconds_between_updates;
    display_->show(share, seconds);
  }

 private:
  using Clock = std::chrono::steady_clock;

  Display* display_;
  Clock::time_point started_ = Clock::now();
  double next_update_ = 2;
};

}  // namespace gpuvec
