"""Command lines of release 1.0, as shell scripts over the inputs of conftest.py."""

# Each runs on images of every depth and count of channels.
STEPS = """
convert
convert --depth 8 --channels 3
convert --depth 16 --channels 2
convert --depth f32 --channels 4
convert --channels 1 --alpha black
convert --channels 3 --alpha drop
gray
gray --method mean
gray --method max
gray --method g
gray --weights 0.2126,0.7152,0.0722
threshold
threshold --otsu --invert
threshold --value 100 --high 200 --low 1
threshold --triangle
threshold --adaptive mean
threshold --adaptive gauss --block 11 --offset 3
threshold --sauvola --block 15 --sensitivity 0.3
lut --table curve.csv
lut --cuts 64,128 --levels 0,100,255
lut --gamma 0.6
lut --log
lut --invert
lut --colormap viridis
lut --colormap colors.csv
equalize
equalize --per-channel
equalize --clahe --clip 3 --tiles 3x2
flatfield --flat flat.png
flatfield --flat flat.png --dark dark.png --reference kinds/L.png
flatfield --auto 9
color --to bgr
color --to hsv
color --to ycbcr
color --to lab
color --to hsv + color --from hsv
color --to lab + color --from lab --to ycbcr
resize --size 40x30
resize --short 20 --filter bilinear
resize --long 90 --filter lanczos
resize --long 90 --no-upscale
resize --fit 30x40 --filter box
resize --scale 1.5 --filter nearest
resize --size 40x70 --like opencv
resize --size 40x70 --like opencv --filter bilinear
resize --size 25 --like opencv --filter box
resize --scale 0.7 --like opencv --filter lanczos
resize --scale 0.7 --like opencv --filter nearest
resize-bicubic --scale 1.5,0.8
resize-bicubic --size 64x48 --align-corners
crop --center 32
crop --center 70x20 --round floor
crop --box 10,20,64,12
pad --size 80
pad --multiple 32 --fill 114
pad --size 70x50 --fill 10,20,30
pad --size 70x50 --fill 10,20
pad --size 70x50 --fill 10,20,30,40
flip --horizontal
flip --vertical
affine --rotate 90 --expand
affine --rotate -2.5 --filter bicubic --fill 255
affine --scale 1.2 --translate 10,0 --border reflect
affine --shear 0.2,0 --rotate 7 --filter nearest --border replicate --size 50x40
affine --matrix 0.9,0.1,3,-0.1,1.1,2
affine --matrix 1,0,0.001,0,1,0,0,0,1 --expand
mean
mean --kernel 15
median
median -k 5
median --kernel 9
gauss
gauss --sigma 2.5
gauss --kernel 5
gauss -s 1.2 -k 11
sobel
sobel --norm l1
sobel --axis x --signed
prewitt --norm l1
prewitt --axis y --signed
roberts --norm l2
roberts --axis x --signed
marr-hildreth
marr-hildreth --sigma 1 --min-slope 0.5
canny
canny --low 30 --high 90 --norm l2
deconvolve --psf gauss:1.5
deconvolve --psf disk:2 --balance 0.1
deconvolve --psf motion:5,30
deconvolve --psf psf.txt --method lucy --iterations 3
gray + flatfield --auto 9 + median + threshold
resize --short 40 + crop --center 32 + gauss + flip --horizontal
""".strip().splitlines()

VAL = "resize --size 16 + tensorize --labels dirs photos/"
RGBA_ARRAY = "imgpre convert kinds/RGBA.png -f npy"
PACK = "pack --labels dirs --shard-items 2 photos/ -o 'shards/a-%05d.tar'"

# These succeed.
COMMANDS = f"""
imgpre convert formats/ -f npy -o out/
imgpre flip --vertical formats/ kinds/ photos/ -o out/
imgpre convert kinds/ -f png --compress small -o out/
imgpre convert kinds/ formats/ -f png -o out/
imgpre convert kinds/ formats/ -f jpg --quality 80 -o out/
imgpre convert kinds/ -f webp -o out/
imgpre convert kinds/ -f webp --quality 100 -o out/
imgpre convert kinds/ formats/ -f tiff -o out/
imgpre convert kinds/ formats/ -f bmp -o out/
for f in pbm pgm ppm pnm pam pfm; do imgpre convert kinds/ --format $f --output $f/; done
imgpre gauss -s 1.5 < large.jpg | imgpre sobel
imgpre convert -f npy < kinds/rgb16.ppm | imgpre convert --depth f32 -o -
cat kinds/rgb16.ppm kinds/gray16.pgm | imgpre flip --vertical -f pnm
{RGBA_ARRAY} | imgpre convert --channels 4 + resize --size 20 + pad --size 24 --fill 9
imgpre gray photos/ --tar | imgpre flip --vertical -o out/
imgpre gray photos/ -o out.tar
imgpre resize --short 60 --fast-decode large.jpg -o out.png
imgpre crop --box 100,50,40,30 large.jpg --jobs 2 --sync --quiet -o out.png
imgpre convert --no-orient odd/exif6_big_endian.jpg odd/exif8_chunk.png -o out/
imgpre affine --rotate 10 + resize --short 32 --mask --mask-fill 9 masks/ -o out/
cp -RL photos own; imgpre flip --horizontal own/ --in-place
imgpre gray --files-from list.txt --root photos --manifest out.jsonl --verbose -o out/
tr '\\n' '\\0' < list.txt | imgpre gray -T - --null -o out/
imgpre gray photos.zip/day -o a/; imgpre gray photos.tar.gz/dusk -o b/
imgpre gray photos.zip -o a/; imgpre gray photos.tar.gz -o b/; imgpre gray -o c/ < photos.tar
imgpre gray photos/ --sample 3 --seed 7 --shuffle --manifest out.jsonl -o out/
imgpre gray photos/ --part 1/4 --manifest out.jsonl -o out/
SLURM_PROCID=1 SLURM_NTASKS=2 SLURM_STEP_ID=0 imgpre gray photos/ --part auto -o out/
imgpre gray photos/ --preview sheet.png
imgpre gray photos/ --dry-run -o out/
imgpre {VAL} -o val.npy
imgpre {VAL} --dtype bf16 -o val.safetensors
imgpre {VAL} --dtype u8 --layout nhwc --order bgr -o val.raw
imgpre {VAL} --classes classes.txt --dtype f16 --shuffle -o val.npy
imgpre {VAL} -f bin -o out/
imgpre {VAL} -f safetensors -o out/
imgpre tensorize --size 16 photos/ -f raw
imgpre tensorize --size 16 --align-corners --channels 1 photos/
imgpre tensorize --size 8 --labels labels.csv photos/ -o a.npy
imgpre tensorize --size 8 --labels ids.csv photos/ -o a.npy
imgpre tensorize kinds/ --channels 4 --mean 0.5 --std 0.2,0.3,0.4,1 -o x1.npy
imgpre tensorize kinds/rgb16.ppm --dtype u16 -o a.npy
imgpre tensorize kinds/ --divide 1 -o a.npy
imgpre tensorize kinds/ --group-norm 3 --eps 0.01 --gamma 1,2,3 --beta 0.5 --unbiased -o a.npy
imgpre resize --size 16 + tensorize --mask masks/ --dtype i64 -o a.npy
imgpre tensorize --hf-config config.json photos/ -o a.npy
for p in imagenet imagenet-v2 dinov2 clip vit siglip yolo; do imgpre tensorize --preset $p large.jpg -o $p.npy; done
imgpre tensorize --preset dinov2 --size 28 --mean 0.5 photos/ -o a.npy
imgpre tensorize --preset imagenet --dry-run
imgpre stats --labels dirs --json photos/
imgpre resize --size 8 + stats --channels 4 --json kinds/
imgpre stats --mask --json masks/
imgpre {PACK}
imgpre resize --short 32 + pack --shard-size 12K --shuffle --json photos.zip -o out/
imgpre pack photos/ -f png
imgpre group-norm --groups 2 x.npy -o y.npy --mean-out mean.npy --rstd-out rstd.npy
imgpre group-norm --groups 4 --gamma gamma.npy --beta 0.5 --eps 0.1 --unbiased x.npy
imgpre group-norm --groups 3 --layout nhwc x.npy -o y.safetensors
imgpre resize-bicubic --size 20x7 x.npy -o y.npy
imgpre untensorize x.npy -o out/
imgpre untensorize --stretch --depth 16 --layout nchw x.npy -o out/
imgpre untensorize --mean 0.1 --std 0.5 --divide 200 --order bgr x.npy -o out/
imgpre compare --tolerance 255 --json kinds/RGB.png formats/lossy.webp
imgpre info --json photos.zip kinds/ formats/ x.npy
imgpre check --min-side 64 --duplicates --json photos/
""".strip().splitlines()  # noqa: E501

# Tables for people. They may gain rows and columns.
REPORTS = """
imgpre stats --labels dirs photos/
imgpre stats --mask masks/
imgpre info photos/ kinds/ formats/ x.npy
imgpre check photos/ formats/
imgpre compare kinds/RGB.png formats/lossy.webp || echo $?
""".strip().splitlines()

# What differs on purpose: a script, what it printed, and what it prints now.
CORRECTIONS = [
    # 1.0 dropped all but the first of the images in a pipe, even where there was room for them.
    ("cat large.jpg large.jpg | imgpre crop --center 1 + tensorize -f raw | wc -c", "12", "24"),
    # 1.0 read the first picture of an MPO without a word, though unread pages were a blemish.
    ("imgpre check odd/mpo_two_pictures.jpg | grep -om 1 blemish", "", "blemish"),
    # 1.0 guessed that an array's last channel of two or four was alpha, and so weighted a
    # satellite's bands by its infrared. It is now a band, with a warning that names the way back.
    (f"{RGBA_ARRAY} | imgpre pad --size 64 --fill 9 -f npy | tail -c 1 | od -An -tu1", "255", "9"),
    # 1.0 dropped a TIFF's samples that are neither colour nor alpha.
    ("imgpre convert four-bands.tiff -f npy | head -n 1 | grep -ao '61, .' | cut -c 5", "3", "4"),
    # What a config leaves unsaid is what transformers 5 takes it to be, which `make parity` checks.
    (
        """echo '{"image_processor_type": "PvtImageProcessor"}' > bare.json
        imgpre tensorize --hf-config bare.json --dry-run | grep -oE 'bilinear|bicubic'""",
        "bilinear",
        "bicubic",
    ),
    # 1.0 guessed which lines above a list of classes were a title; a wrong guess renumbered them.
    (
        f"""(echo Our scenes; echo; cat classes.txt) > titled.txt
        imgpre {VAL} --classes titled.txt -o a.npy || echo $?""",
        "",
        "2",
    ),
    # 1.0 resumed past an output whose input had changed since.
    (
        """cp -RL photos own; imgpre gray own/ -o out/; cp large.jpg own/day/1.jpg
        imgpre gray own/ --resume -o out/; imgpre info out/day/1.jpg | grep -oE '96|512'""",
        "96",
        "512",
    ),
    # Five values suit an image of five bands, so they fail an RGB image, not the command line.
    ("imgpre pad --size 500 --fill 1,2,3,4,5 large.jpg -o out.png || echo $?", "2", "1"),
]

# By exit status.
FAILURES = {
    1: """
imgpre gray odd/ --strict -o out.tar
imgpre gray odd/cut_idat.png -o out.png
imgpre gray missing.jpg -o out.png
mkdir empty; imgpre gray empty/ -o out/
imgpre gray large.jpg --max-pixels 1K -o out.png
imgpre gray large.jpg -o /dev/full -f png
imgpre crop --box 900,900,5,5 large.jpg -o out.png
imgpre gray --mask large.jpg -o out.png
imgpre tensorize photos/ -o a.npy
imgpre group-norm --groups 1 list.txt -o y.npy
""",
    2: """
imgpre
imgpre grey-scale large.jpg -o out.png
imgpre gray --metod mean large.jpg -o out.png
imgpre gray + large.jpg -o out.png
imgpre resize large.jpg -o out.png
imgpre resize --short 8 --long 9 large.jpg -o out.png
imgpre median -k 4 large.jpg -o out.png
imgpre gauss -s 0 large.jpg -o out.png
imgpre affine --matrix 1,2,3 large.jpg -o out.png
imgpre lut --table missing.csv large.jpg -o out.png
imgpre sobel --axis x --signed large.jpg -o out.png
imgpre gray large.jpg -o out.xyz
imgpre gray photos/ -o out.png
imgpre gray photos/
imgpre gray kinds/rgb16.ppm kinds/gray16.pgm -f pnm
imgpre gray photos/day/1.jpg photos/dusk/1.jpg -o out/
cp large.jpg own.jpg; imgpre gray own.jpg -o own.jpg
imgpre gray photos/ --part 2/2 -o out/
imgpre tensorize + gray photos/ -o a.npy
imgpre tensorize --preset nothing photos/ -o a.npy
imgpre tensorize --size 8 --dtype bf16 photos/ -o a.npy
imgpre tensorize --size 8 --mean 1,2 photos/ -o a.npy
imgpre tensorize --size 8 --mean 1,2,3,4,5 photos/ -o a.npy
imgpre tensorize --size 8 --channels 2 photos/ -o a.npy
imgpre tensorize --size 8 --labels missing.csv photos/ -o a.npy
imgpre compare x.npy
""",
    3: """
imgpre convert odd/*.png odd/[!t]*.jpg --manifest out.jsonl -f npy -o out/
imgpre tensorize --size 8 odd/ -o a.npy
imgpre pack odd/ -o out/
imgpre stats --json odd/
imgpre info --json odd/
imgpre check --json odd/*.png odd/[!m]*.jpg
imgpre check --print good odd/
imgpre check --near 6 --json photos/ formats/
imgpre check --against photos.zip --print bad -0 photos/day/ kinds/
imgpre compare --json kinds/RGB.png formats/lossy.webp
""",
}

PARTS = f"for k in 0 1 2; do v1 {VAL} --part $k/3"
AGE = "find . -type f -exec touch -t 200101010000 {} +; touch -t 200201010000 .then"
KEPT = "find . -type f ! -newer .then ! -name '.*' ! -name '*.index.json' | sort"

# What 1.0 stored, in the hands of the release under test. KEPT prints what was not made again.
STORED = f"""
v1 {VAL} -o val.npy; imgpre info --json val.npy
v1 {VAL} --dtype f16 -o val.raw; imgpre info --json val.raw; imgpre untensorize val.raw -o out/
v1 {VAL} --mean 0.4 --std 0.2 --order bgr -o val.npy; imgpre untensorize val.npy -o out/
v1 {VAL} --dtype bf16 -o a.safetensors; imgpre untensorize --numbered a.safetensors -o out/
v1 {VAL} -o a.safetensors; imgpre info --json --key labels a.safetensors
v1 {VAL} --mean 0.5 -f npy -o each/; imgpre untensorize each/ -o out/
v1 tensorize --preset clip large.jpg > a.npy; imgpre untensorize --preset clip a.npy -o out/
v1 {VAL} -o val.npy; imgpre group-norm --groups 3 val.npy -o normed.safetensors
v1 {VAL} --layout nhwc -o val.npy; imgpre resize-bicubic --scale 2 val.npy -o large.npy
v1 {VAL} -o a.npy; imgpre {VAL} -o b.safetensors; imgpre compare --json a.npy b.safetensors
v1 {VAL} --classes classes.txt -o a.npy; imgpre {VAL} --classes a.npy.json -o b.npy
{PARTS} -o all.npy; done; imgpre merge --json all.part-* -o all.npy
{PARTS} -o all.safetensors; done; imgpre merge all.part-*.safetensors -o all.npy
{PARTS} -o all.npy; done; rm all.part-00001*; imgpre {VAL} --part 1/3 -o all.npy; imgpre merge all.part-* -o all.npy
{PARTS} -o all.npy; done; rm all.part-00001*; {AGE}; for k in 0 1 2; do imgpre {VAL} --part $k/3 --resume -o all.npy; done; {KEPT}
v1 {VAL} -o val.npy; {AGE}; imgpre {VAL} --resume -o val.npy; {KEPT}
v1 {VAL} -f npy -o out/; rm -r out/night; {AGE}; imgpre {VAL} -f npy --resume -o out/; {KEPT}
v1 gray photos/ -o out/; rm out/*/2.jpg; {AGE}; imgpre gray photos/ --resume -o out/; {KEPT}
v1 lut --table curve.csv photos/ -f png -o out/; rm -r out/dusk; {AGE}; imgpre lut --table curve.csv photos/ -f png --resume -o out/; {KEPT}
v1 gray photos/ -o out/; imgpre flip --vertical photos/ --resume -o out/ || echo $?
v1 {PACK}; rm shards/a-00002.tar shards/*.json; {AGE}; imgpre {PACK} --resume; {KEPT}
v1 {PACK} --part 0/2; imgpre {PACK} --part 1/2; imgpre unpack shards/*.tar -o out/
v1 {PACK}; imgpre tensorize --size 8 --labels dirs shards/*.tar -o a.npy
v1 {PACK}; imgpre unpack --json shards/*.tar -o out/
v1 unpack photos.zip -o out/; rm -r out/day; {AGE}; imgpre unpack photos.zip --resume -o out/; {KEPT}
v1 gray photos/ --tar | imgpre stats --labels dirs --classes classes.txt --json
for f in png jpg webp tiff bmp pam pfm; do v1 convert kinds/ -f $f -o $f/; imgpre convert $f/ -f npy -o $f.out/; done
""".strip().splitlines()  # noqa: E501
