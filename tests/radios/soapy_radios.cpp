// SoapySDR drivers with no hardware behind them, which have the ranges and habits of the real ones.

#include <SoapySDR/Device.hpp>
#include <SoapySDR/Registry.hpp>
#include <cstring>
#include <unistd.h>

using namespace SoapySDR;

struct Kind {
    RangeList rates, filters;
    Range freqs;
    double highest_lock; // above it the oscillator stays where it was
    bool offset_tuning;
};

static RangeList steps(std::vector<double> megahertz)
{
    RangeList ranges;
    for (double one : megahertz)
        ranges.emplace_back(one * 1e6, one * 1e6);
    return ranges;
}

static const std::map<std::string, Kind> KINDS = {
    {"hackrf", {steps({2, 8, 10, 19, 20}), steps({1.75, 7, 10, 15, 20}), {0, 7.25e9}, 8e9, false}},
    {"airspy", {steps({10, 2.5}), {}, {24e6, 1.8e9}, 2e9, false}},
    {"rtlsdr", {{{225001, 300e3}, {900001, 3.2e6}}, {{0, 8e6}}, {24e6, 1.764e9}, 2e9, false}},
    {"plutosdr", {{{65105, 61.44e6}}, steps({1, 2, 4, 6, 10}), {70e6, 6e9}, 3.8e9, false}},
    {"lime", {{{1e5, 61.44e6}}, {{1.5e6, 40e6}}, {1e5, 3.8e9}, 4e9, true}},
};

class Radio : public Device
{
    const Kind kind;
    double rate = 1e6, filter = 0, freq = 100e6, gain = 0;
    bool automatic = true;

public:
    Radio(const Kind& kind) : kind(kind) {}
    size_t getNumChannels(int) const override { return 1; }
    std::vector<std::string> listAntennas(int, size_t) const override { return {"RX"}; }

    RangeList getSampleRateRange(int, size_t) const override { return kind.rates; }
    double getSampleRate(int, size_t) const override { return rate; }
    void setSampleRate(int, size_t, double value) override { rate = value, filter = 0.75 * value; }

    RangeList getBandwidthRange(int, size_t) const override { return kind.filters; }
    double getBandwidth(int, size_t) const override { return filter; }
    void setBandwidth(int, size_t, double value) override { filter = value; }

    RangeList getFrequencyRange(int, size_t) const override { return {kind.freqs}; }
    double getFrequency(int, size_t) const override { return freq; }
    void setFrequency(int, size_t, double value, const Kwargs&) override
    {
        freq = value <= kind.highest_lock ? value : freq;
    }
    ArgInfoList getFrequencyArgsInfo(int, size_t) const override
    {
        ArgInfo offset;
        offset.key = "OFFSET";
        return ArgInfoList(kind.offset_tuning, offset);
    }

    bool hasGainMode(int, size_t) const override { return true; }
    bool getGainMode(int, size_t) const override { return automatic; }
    void setGainMode(int, size_t, bool value) override { automatic = value; }
    Range getGainRange(int, size_t) const override { return {0, 45}; }
    double getGain(int, size_t) const override { return gain; }
    void setGain(int, size_t, double value) override { gain = automatic ? gain : value; }

    Stream* setupStream(int, const std::string&, const std::vector<size_t>&, const Kwargs&) override
    {
        return reinterpret_cast<Stream*>(this);
    }
    size_t getStreamMTU(Stream*) const override { return 1 << 16; }
    int readStream(Stream*, void* const* buffers, size_t count, int&, long long&, long) override
    {
        usleep(1e6 * count / rate);
        std::memset(buffers[0], 0, count * 2 * sizeof(float));
        return count;
    }
};

static KwargsList find(const Kwargs& arguments) { return {arguments}; }
static Device* make(const Kwargs& arguments) { return new Radio(KINDS.at(arguments.at("driver"))); }

static const bool registered = [] {
    for (const auto& kind : KINDS)
        new Registry(kind.first, find, make, SOAPY_SDR_ABI_VERSION);
    return true;
}();
