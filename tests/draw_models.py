"""Keys and draws, as imgpre-formats(5) defines them."""


def mix(value):
    for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)]:
        value = (value ^ value >> shift) * factor % 2**64
    return value ^ value >> 31


def splitmix(seed, index):
    return mix((seed + (index + 1) * 0x9E3779B97F4A7C15) % 2**64)


def rank(seed, name, epoch=0):
    """FNV-1a between two rounds of SplitMix64's mixer."""
    value = 0xCBF29CE484222325 ^ mix(splitmix(mix(seed), epoch) if epoch else seed)
    for byte in name.encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return mix(value)


def key_of_copy(key, copy):
    return splitmix(mix(mix(key)), copy) if copy else key


def shares(key, place):
    """A step's numbers, each from 0 up to 1. The first is for --chance."""
    return ((splitmix(splitmix(key, place), index) >> 11) / 2**53 for index in range(2**64))
